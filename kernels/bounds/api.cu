#include "kernels/bounds/bounds.cuh"

static const wm::Algorithms<wm_bounds_args> BOUNDS = {"bounds",
                                                      {&wm::BOUNDS_CLASSIC, &wm::BOUNDS_TUNED}};

size_t wm_bounds_workspace_bytes(wm_algorithm algorithm, uint64_t max_n) {
  wm_bounds_args largest{};
  largest.n = max_n;
  return BOUNDS.workspace_bytes(algorithm, largest);
}

wm_status wm_bounds(wm_algorithm algorithm, const wm_bounds_args *args, wm_workspace workspace,
                    wm_stream stream) {
  if (!args || !args->box || (args->n && !args->points))
    return WM_ERROR_ARGUMENT;
  return BOUNDS.run(algorithm, *args, workspace, stream);
}
