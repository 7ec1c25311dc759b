// What the CUB adapters share.
#pragma once

#include <limits.h>

#include "suites/builtin.h"

namespace wm {

// CUB is fastest with 32-bit counts, so they are used where they fit.
template <typename Use> cudaError_t with_count(uint64_t n, Use use) {
  return n <= INT_MAX ? use(static_cast<int>(n)) : use(static_cast<int64_t>(n));
}

// A call with no buffers and no workspace, which makes a CUB function report the size it needs.
inline wm_call size_query(const wm_case *c) {
  static void *const NO_DATA[WM_MAX_BUFFERS] = {};
  wm_call call{};
  call.c = c;
  call.data = NO_DATA;
  return call;
}

} // namespace wm

// Defines a family's pair of adapter functions from `cudaError_t function(const wm_call &, size_t
// &workspace_bytes)`.
#define DEFINE_CUB(family, function)                                                               \
  int family##_cub_run(const wm_call *call) {                                                      \
    size_t bytes = call->workspace.bytes;                                                          \
    return function(*call, bytes);                                                                 \
  }                                                                                                \
  size_t family##_cub_bytes(const wm_case *c) {                                                    \
    size_t bytes = 0;                                                                              \
    function(wm::size_query(c), bytes);                                                            \
    return bytes ? bytes : 1;                                                                      \
  }
