#include "kernels/segsum/segsum.cuh"

static const wm::Algorithms<wm_segsum_args> SEGSUM = {"segsum",
                                                      {&wm::SEGSUM_CLASSIC, &wm::SEGSUM_TUNED}};

size_t wm_segsum_workspace_bytes(wm_algorithm algorithm, uint64_t max_n) {
  wm_segsum_args largest{};
  largest.n = max_n;
  return SEGSUM.workspace_bytes(algorithm, largest);
}

wm_status wm_segsum(wm_algorithm algorithm, const wm_segsum_args *args, wm_workspace workspace,
                    wm_stream stream) {
  if (!args || !args->run_count ||
      (args->n && !(args->keys && args->values && args->run_keys && args->run_sums)))
    return WM_ERROR_ARGUMENT;
  if (args->n > WM_SEGSUM_MAX_N)
    return WM_ERROR_LIMIT;
  return SEGSUM.run(algorithm, *args, workspace, stream);
}
