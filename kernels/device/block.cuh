// The block-level scan that every kernel shares. Its additions have a fixed shape, so float results
// are reproducible, and no output is ever found by subtraction.
#pragma once

#include "warp.cuh"

namespace wm {

template <typename T> struct Scanned {
  T before; // of the threads before this one
  T total;  // of the whole block
};

// All THREADS threads call it. Put a barrier between two calls with the same template arguments:
// they share their shared memory.
template <int THREADS, typename T, typename Op = Plus>
__device__ __forceinline__ Scanned<T> block_scan(T value, Op op = {}) {
  constexpr int WARPS = THREADS / WARP;
  __shared__ T warp_totals[WARPS];

  const T inclusive = warp_inclusive_scan(value, op);
  T in_warp = shuffle_up(inclusive, 1);
  if (lane_id() == WARP - 1)
    warp_totals[warp_id()] = inclusive;
  __syncthreads();

  T warps{};
  if (lane_id() < WARPS)
    warps = warp_totals[lane_id()];
  warps = warp_inclusive_scan<WARPS>(warps, op);
  T before_warp = warp_broadcast(warps, max(warp_id() - 1, 0));
  if (warp_id() == 0)
    before_warp = T{};
  if (lane_id() == 0)
    in_warp = T{};
  return {op(before_warp, in_warp), warp_broadcast(warps, WARPS - 1)};
}

// One thread of each block calls this, after a barrier. The block for which it is true can read
// what all the others wrote. The counter starts at zero and ends there.
__device__ __forceinline__ bool finishes_last(unsigned *counter) {
  unsigned before = 0;
  asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
               : "=r"(before)
               : "l"(counter), "r"(gridDim.x - 1)
               : "memory");
  return before == gridDim.x - 1;
}

} // namespace wm
