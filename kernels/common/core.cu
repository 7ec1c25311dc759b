#include <nvtx3/nvToolsExt.h>

#include "kernels/common/launch.cuh"

wm::Range::Range(const char *name) { nvtxRangePushA(name); }

wm::Range::~Range() { nvtxRangePop(); }

thread_local wm::CallScope *wm::CallScope::outermost_ = nullptr;

wm_status wm_workspace_init(wm_workspace workspace, wm_stream stream) {
  if (workspace.bytes == 0)
    return WM_OK;
  if (!workspace.memory)
    return WM_ERROR_ARGUMENT;
  const cudaError_t error = cudaMemsetAsync(workspace.memory, 0, workspace.bytes, stream);
  return error == cudaSuccess ? WM_OK : WM_ERROR_CUDA;
}

const char *wm_status_text(wm_status status) {
  switch (status) {
  case WM_OK:
    return "no error";
  case WM_ERROR_ARGUMENT:
    return "an argument is invalid";
  case WM_ERROR_WORKSPACE:
    return "the workspace is too small";
  case WM_ERROR_LIMIT:
    return "there are too many elements";
  case WM_ERROR_CUDA:
    return "a CUDA call failed";
  }
  return "unknown status";
}
