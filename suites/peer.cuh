// What the CUB adapters share.
#pragma once

#include <cuda_runtime.h>
#include <limits.h>

#include "suites/builtin.h"

namespace wm {

// Each is defined in its family's cub.cu. With no workspace it only reports the bytes that it
// needs.
cudaError_t run_cub(const wm_scan_args &args, void *workspace, size_t &bytes, cudaStream_t stream);
cudaError_t run_cub(const wm_bounds_args &args, void *workspace, size_t &bytes,
                    cudaStream_t stream);
cudaError_t run_cub(const wm_compact_args &args, void *workspace, size_t &bytes,
                    cudaStream_t stream);
cudaError_t run_cub(const wm_segsum_args &args, void *workspace, size_t &bytes,
                    cudaStream_t stream);
cudaError_t run_cub(const wm_sort_args &args, void *workspace, size_t &bytes, cudaStream_t stream);
cudaError_t run_cub(const wm_contacts_args &args, void *workspace, size_t &bytes,
                    cudaStream_t stream);

template <typename Args> size_t cub_bytes(const Args &args) {
  size_t bytes = 0;
  run_cub(args, nullptr, bytes, nullptr);
  return bytes ? bytes : 1;
}

// CUB is fastest with 32-bit counts, so they are used where they fit.
template <typename Use> cudaError_t with_count(uint64_t n, Use use) {
  return n <= INT_MAX ? use(static_cast<int>(n)) : use(static_cast<int64_t>(n));
}

// A call with no buffers, from which to make the arguments of a size query.
inline wm_call size_query(const wm_case *c) {
  static void *const NO_DATA[WM_MAX_BUFFERS] = {};
  wm_call call{};
  call.c = c;
  call.data = NO_DATA;
  return call;
}

} // namespace wm

// Defines the two functions that DECLARE_CUB names.
#define DEFINE_CUB(family)                                                                         \
  int family##_cub_run(const wm_call *call) {                                                      \
    size_t bytes = call->workspace.bytes;                                                          \
    return wm::run_cub(wm_##family##_args_of(call), call->workspace.memory, bytes, call->stream);  \
  }                                                                                                \
  size_t family##_cub_bytes(const wm_case *c) {                                                    \
    const wm_call query = wm::size_query(c);                                                       \
    return wm::cub_bytes(wm_##family##_args_of(&query));                                           \
  }
