#include "kernels/compact/compact.cuh"

static const wm::Algorithms<wm_compact_args> COMPACT = {"compact",
                                                        {&wm::COMPACT_CLASSIC, &wm::COMPACT_TUNED}};

size_t wm_compact_workspace_bytes(wm_algorithm algorithm, uint64_t max_n) {
  wm_compact_args largest{};
  largest.n = max_n;
  return COMPACT.workspace_bytes(algorithm, largest);
}

wm_status wm_compact(wm_algorithm algorithm, const wm_compact_args *args, wm_workspace workspace,
                     wm_stream stream) {
  if (!args || !args->count || (args->n && !(args->in && args->out)))
    return WM_ERROR_ARGUMENT;
  if (args->n > WM_COMPACT_MAX_N)
    return WM_ERROR_LIMIT;
  return COMPACT.run(algorithm, *args, workspace, stream);
}
