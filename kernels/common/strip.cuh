// The work split of the classic kernels: a small fixed grid, in which each block or warp walks one
// contiguous strip of the input.
#pragma once

#include "kernels/common/launch.cuh"

namespace wm {

constexpr int CLASSIC_BLOCKS = 32;

struct Strip {
  uint64_t begin, end;
  // Strip `index` of `count`. Strips start at multiples of `grain`.
  __device__ Strip(uint64_t n, unsigned index, unsigned count, unsigned grain) {
    const uint64_t length = ceil_div(n, static_cast<uint64_t>(count) * grain) * grain;
    begin = min(n, index * length);
    end = min(n, begin + length);
  }
};

// A workspace of one array with a fixed length.
template <typename T, int COUNT> struct FixedLayout {
  T *items;
  explicit FixedLayout(Carver &carver) : items(carver.take<T>(COUNT)) {}
};

} // namespace wm
