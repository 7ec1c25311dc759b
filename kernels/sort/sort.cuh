#pragma once

#include "kernels/common/algorithm.cuh"
#include "warpmark/sort.h"

namespace wm {

extern const Algorithm<wm_sort_args> SORT_CLASSIC, SORT_TUNED;

// The key bits that one pass sorts by.
struct Digit {
  uint32_t shift, mask;
  __host__ __device__ Digit(uint32_t begin_bit, uint32_t end_bit, uint32_t most_bits) {
    const uint32_t bits = end_bit - begin_bit < most_bits ? end_bit - begin_bit : most_bits;
    shift = bits ? begin_bit : 0;
    mask = (1U << bits) - 1;
  }
  template <typename Key> __device__ __forceinline__ uint32_t operator()(Key key) const {
    return static_cast<uint32_t>(key >> shift) & mask;
  }
};

template <typename Key> struct Pairs {
  Key *keys;
  uint32_t *values;
};

} // namespace wm
