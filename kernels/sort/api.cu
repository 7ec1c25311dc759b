#include "kernels/sort/sort.cuh"

static const wm::Algorithms<wm_sort_args> SORT = {"sort", {&wm::SORT_CLASSIC, &wm::SORT_TUNED}};

static bool valid(const wm_sort_args &args) {
  return (args.type == WM_U32 || args.type == WM_U64) && args.begin_bit <= args.end_bit &&
         args.end_bit <= 8 * wm_type_bytes(args.type) &&
         (args.n == 0 || (args.keys && args.values && args.sorted_keys && args.sorted_values &&
                          args.keys != args.sorted_keys && args.values != args.sorted_values));
}

size_t wm_sort_workspace_bytes(wm_algorithm algorithm, wm_type type, uint64_t max_n) {
  wm_sort_args largest{};
  largest.type = type;
  largest.n = max_n;
  return SORT.workspace_bytes(algorithm, largest);
}

wm_status wm_sort(wm_algorithm algorithm, const wm_sort_args *args, wm_workspace workspace,
                  wm_stream stream) {
  if (!args || !valid(*args))
    return WM_ERROR_ARGUMENT;
  if (args->n > WM_SORT_MAX_N)
    return WM_ERROR_LIMIT;
  return SORT.run(algorithm, *args, workspace, stream);
}
