// Warp-level device functions for use in any kernel. Blocks are one-dimensional.
//
// `mask` names the lanes that make the call, as in __shfl_sync. Functions with `candidates` are
// called by all 32 lanes, combine the lanes named, and deliver the result to all 32.
// Min and max ignore NaN unless every candidate is NaN, and zeros of either sign compare equal.
#pragma once

#include <cuda_runtime.h>
#include <stdint.h>
#include <string.h>

#include "warpmark/core.h"

// The architecture being compiled for; zero in the host pass.
#ifdef __CUDA_ARCH__
#define WM_ARCH __CUDA_ARCH__
#else
#define WM_ARCH 0
#endif

namespace wm {

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xFFFFFFFFU;

__device__ __forceinline__ int lane_id() { return static_cast<int>(threadIdx.x % WARP); }
__device__ __forceinline__ int warp_id() { return static_cast<int>(threadIdx.x / WARP); }
__device__ __forceinline__ unsigned lanes_below() { return (1U << lane_id()) - 1; }
__device__ __forceinline__ bool lane_in(unsigned mask) { return (mask >> lane_id()) & 1; }

// The word of a real whose top bit is its sign.
__device__ __forceinline__ uint32_t sign_word(float value) { return __float_as_uint(value); }
__device__ __forceinline__ uint32_t sign_word(double value) { return __double2hiint(value); }

// Applies a shuffle to each 32-bit word of any plain type.
template <typename T, typename Shuffle>
__device__ __forceinline__ T shuffle_words(T value, Shuffle shuffle) {
  constexpr size_t BYTES = sizeof(T); // NOLINT(bugprone-sizeof-expression): T may be a pointer
  static_assert(BYTES % 4 == 0, "shuffles move whole words");
  unsigned words[BYTES / 4];
  memcpy(words, static_cast<const void *>(&value), BYTES);
#pragma unroll
  for (size_t i = 0; i < BYTES / 4; i++) // a range loop would put the words in local memory
    words[i] = shuffle(words[i]);
  memcpy(static_cast<void *>(&value), words, BYTES);
  return value;
}

// The value of lane `source` in the caller's group of `width` lanes. That lane must be in `mask`.
template <typename T>
__device__ __forceinline__ T warp_broadcast(T value, int source, unsigned mask = ALL_LANES,
                                            int width = WARP) {
  return shuffle_words(value, [=](unsigned w) { return __shfl_sync(mask, w, source, width); });
}

template <typename T> __device__ __forceinline__ T shuffle_up(T value, unsigned distance) {
  return shuffle_words(value, [=](unsigned w) { return __shfl_up_sync(ALL_LANES, w, distance); });
}

template <typename T> __device__ __forceinline__ T shuffle_xor(T value, int bits) {
  return shuffle_words(value, [=](unsigned w) { return __shfl_xor_sync(ALL_LANES, w, bits); });
}

// The dot product of this lane's `own` with lane `source`'s `other`, in one fixed order.
__device__ __forceinline__ float warp_dot(float3 own, float3 other, int source,
                                          unsigned mask = ALL_LANES) {
  const float3 theirs = warp_broadcast(other, source, mask);
  return fmaf(own.z, theirs.z, fmaf(own.y, theirs.y, __fmul_rn(own.x, theirs.x)));
}

// An operator is associative, takes (earlier, later), and has the zeroed value as its identity.
struct Plus {
  template <typename T> __host__ __device__ __forceinline__ T operator()(T a, T b) const {
    return a + b;
  }
  __host__ __device__ __forceinline__ float4 operator()(float4 a, float4 b) const {
    return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
  }
};

// Only the first LANES lanes get a result.
template <int LANES = WARP, typename T, typename Op = Plus>
__device__ __forceinline__ T warp_inclusive_scan(T value, Op op = {}) {
#pragma unroll
  for (int distance = 1; distance < LANES; distance *= 2) {
    const T earlier = shuffle_up(value, distance);
    if (lane_id() >= distance)
      value = op(earlier, value);
  }
  return value;
}

// For plain sums the shuffle's own predicate says whether to add, which saves an instruction a
// step.
__device__ __forceinline__ uint32_t warp_inclusive_sum(uint32_t value) {
#pragma unroll
  for (int distance = 1; distance < WARP; distance *= 2)
    asm volatile("{ .reg .u32 earlier; .reg .pred exists;\n"
                 "shfl.sync.up.b32 earlier|exists, %0, %1, 0, 0xFFFFFFFF;\n"
                 "@exists add.u32 %0, %0, earlier; }"
                 : "+r"(value)
                 : "r"(distance));
  return value;
}

// An XOR butterfly, for commutative operators.
template <typename T, typename Op = Plus>
__device__ __forceinline__ T warp_reduce(T value, Op op = {}) {
#pragma unroll
  for (int bits = WARP / 2; bits > 0; bits /= 2)
    value = op(value, shuffle_xor(value, bits));
  return value;
}

template <bool MAX> struct Extreme {
  __host__ __device__ __forceinline__ float operator()(float a, float b) const {
    return MAX ? fmaxf(a, b) : fminf(a, b);
  }
};

// A lane that is no candidate stands in as NaN, which loses to every value, the infinities too.
template <bool MAX, wm_algorithm ALGORITHM>
__device__ __forceinline__ float warp_extreme(float value, unsigned candidates) {
  value = lane_in(candidates) ? value : __int_as_float(0x7FFFFFFF);
#if WM_ARCH >= 800
  if (ALGORITHM == WM_TUNED) {
    // Flipping a negative float's magnitude makes integer order match float order, and undoes
    // itself. NaN becomes the integer that loses, which turns back into a NaN.
    const auto flip = [](int bits) { return bits ^ ((bits >> 31) & 0x7FFFFFFF); };
    const int key = isnan(value) ? (MAX ? INT32_MIN : INT32_MAX) : flip(__float_as_int(value));
    return __int_as_float(
        flip(MAX ? __reduce_max_sync(ALL_LANES, key) : __reduce_min_sync(ALL_LANES, key)));
  }
#endif
  return warp_reduce(value, Extreme<MAX>{});
}

template <bool MAX, wm_algorithm ALGORITHM>
__device__ __forceinline__ float3 warp_extreme(float3 v, unsigned candidates) {
  return {warp_extreme<MAX, ALGORITHM>(v.x, candidates),
          warp_extreme<MAX, ALGORITHM>(v.y, candidates),
          warp_extreme<MAX, ALGORITHM>(v.z, candidates)};
}

// T is float, or float3 for a component-wise result.
template <wm_algorithm ALGORITHM = WM_TUNED, typename T>
__device__ __forceinline__ T warp_min(T value, unsigned candidates = ALL_LANES) {
  return warp_extreme<false, ALGORITHM>(value, candidates);
}

template <wm_algorithm ALGORITHM = WM_TUNED, typename T>
__device__ __forceinline__ T warp_max(T value, unsigned candidates = ALL_LANES) {
  return warp_extreme<true, ALGORITHM>(value, candidates);
}

// The lowest lane wins a tie. With no candidates the lane is -1 and the value NaN.
struct Winner {
  float value;
  int lane;
};

__device__ __forceinline__ Winner find_winner(float value, float best, unsigned candidates) {
  const unsigned holders = __ballot_sync(ALL_LANES, value == best || isnan(best)) & candidates;
  return {best, __ffs(static_cast<int>(holders)) - 1};
}

template <wm_algorithm ALGORITHM = WM_TUNED>
__device__ __forceinline__ Winner warp_argmin(float value, unsigned candidates = ALL_LANES) {
  return find_winner(value, warp_min<ALGORITHM>(value, candidates), candidates);
}

template <wm_algorithm ALGORITHM = WM_TUNED>
__device__ __forceinline__ Winner warp_argmax(float value, unsigned candidates = ALL_LANES) {
  return find_winner(value, warp_max<ALGORITHM>(value, candidates), candidates);
}

} // namespace wm
