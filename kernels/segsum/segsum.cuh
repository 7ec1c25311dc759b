#pragma once

#include "kernels/common/algorithm.cuh"
#include "warpmark/segsum.h"

namespace wm {

extern const Algorithm<wm_segsum_args> SEGSUM_CLASSIC, SEGSUM_TUNED;

// A stretch of the input: how many breaks between runs it has, and the sum since the last one.
// Adding two never mixes the values of different runs.
template <typename Count, typename Sum> struct __attribute__((packed, aligned(4))) Segment {
  Count breaks;
  Sum sum;
  __device__ __forceinline__ Segment operator+(Segment later) const {
    return {breaks + later.breaks, later.breaks ? later.sum : sum + later.sum};
  }
};

} // namespace wm
