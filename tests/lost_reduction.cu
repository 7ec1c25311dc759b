// The code that ptxas gets wrong up to CUDA 12.4. tests/lost_reductions.py must find the mistake.
#include <stdint.h>

__global__ void least_of_warp(const uint2 *in, uint64_t *out) {
  const uint2 own = in[threadIdx.x];
  const uint32_t high = __reduce_min_sync(~0U, own.y);
  const uint32_t low = __reduce_min_sync(~0U, own.y == high ? own.x : UINT32_MAX);
  out[threadIdx.x] = static_cast<uint64_t>(high) << 32 | low;
}
