#pragma once

#include <math.h>

#include "kernels/common/algorithm.cuh"
#include "kernels/device/warp.cuh"
#include "warpmark/bounds.h"

namespace wm {

extern const Algorithm<wm_bounds_args> BOUNDS_CLASSIC, BOUNDS_TUNED;

// NaN stands for "no point yet", since min and max ignore it.
struct Corners {
  float3 low, high;

  static __host__ __device__ Corners none() { return {{NAN, NAN, NAN}, {NAN, NAN, NAN}}; }
  static __host__ __device__ Corners of(float4 p) { return {{p.x, p.y, p.z}, {p.x, p.y, p.z}}; }

  __host__ __device__ Corners operator+(Corners other) const {
    return {
        {fminf(low.x, other.low.x), fminf(low.y, other.low.y), fminf(low.z, other.low.z)},
        {fmaxf(high.x, other.high.x), fmaxf(high.y, other.high.y), fmaxf(high.z, other.high.z)}};
  }

  __device__ void store(float4 *box, bool empty) const {
    box[0] = empty ? float4{INFINITY, INFINITY, INFINITY, 0} : float4{low.x, low.y, low.z, 0};
    box[1] = empty ? float4{-INFINITY, -INFINITY, -INFINITY, 0} : float4{high.x, high.y, high.z, 0};
  }
};

// The box of every thread's box, in the first warp. Put a barrier between two calls.
template <int THREADS, wm_algorithm ALGORITHM>
__device__ __forceinline__ Corners block_corners(Corners own) {
  __shared__ Corners of_warp[THREADS / WARP];
  own = {warp_min<ALGORITHM>(own.low), warp_max<ALGORITHM>(own.high)};
  if (lane_id() == 0)
    of_warp[warp_id()] = own;
  __syncthreads();
  if (warp_id() > 0)
    return own;
  own = of_warp[lane_id() % (THREADS / WARP)];
  return {warp_min<ALGORITHM>(own.low), warp_max<ALGORITHM>(own.high)};
}

} // namespace wm
