// The rows of (T - x) z = 0, solved from one end for each next element, in double-double:
//   z[i+1] = -((d[i] - x) z[i] + e[i-1] z[i-1]) / e[i].
// Its signs give the Sturm count at x, its end is proportional to the determinant, and at an
// eigenvalue it is the eigenvector for as long as that grows. Rounding acts like a change of about
// eps^2 * norm in T.
//
// No |e[i]| may be below LEAST_COUPLING. Then in a chunk of rows the larger of two successive
// elements changes by less than 2^600, up or down, so it is scaled by a power of two that often.
#pragma once

#include "kernels/device/warp.cuh"

namespace wm {

// The sum of two doubles, of which the second is far smaller.
struct Wide {
  double high;
  double low;
};

__device__ __forceinline__ Wide exact_sum(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

// Its parts may overlap. The intrinsic keeps the compiler from fusing the product into a later sum.
__device__ __forceinline__ Wide operator*(Wide a, Wide b) {
  const double high = __dmul_rn(a.high, b.high);
  return {high, fma(a.low, b.high, fma(a.high, b.low, fma(a.high, b.high, -high)))};
}

__device__ __forceinline__ Wide operator*(double a, Wide b) {
  const double high = __dmul_rn(a, b.high);
  return {high, fma(a, b.low, fma(a, b.high, -high))};
}

__device__ __forceinline__ Wide moved_by(Wide from, double distance) {
  const Wide sum = exact_sum(from.high, distance);
  return exact_sum(sum.high, __dadd_rn(sum.low, from.low));
}

__device__ __forceinline__ double distance(Wide from, Wide to) {
  return (to.high - from.high) + (to.low - from.low);
}

constexpr double LEAST_COUPLING = 0x1p-70;
constexpr uint32_t CHUNK_ROWS = 8;
// Rows wait in registers this far ahead, so a table has that many more, which are never used.
constexpr uint32_t READY_ROWS = CHUNK_ROWS;

// A row as the recurrence meets it, from either end.
struct Step {
  Wide diagonal;
  double behind; // the entry that joins it to the row before
  Wide factor;   // -1 / the entry that joins it to the next
};

__device__ inline Step make_step(Wide diagonal, double behind, double ahead) {
  const double factor = -1 / ahead;
  return {diagonal, behind, {factor, factor * fma(factor, ahead, 1.0)}};
}

// The elements at the rows of one chunk, rounded to double.
struct alignas(16) RowChunk {
  double elements[CHUNK_ROWS];
};

// What the recurrence tells of a point x.
struct Probe {
  Wide x;
  double determinant; // its magnitude, times 2^-exponent and a constant of the matrix
  int exponent;
  uint32_t count; // of the eigenvalues below x
};

__device__ __forceinline__ Wide next_element(const Step &step, Wide x, Wide last, Wide before) {
  Wide shifted = exact_sum(step.diagonal.high, -x.high);
  shifted.low += step.diagonal.low - x.low;
  const Wide own = shifted * last;
  const Wide earlier = step.behind * before;
  Wide sum = exact_sum(own.high, earlier.high);
  sum.low += own.low + earlier.low;
  const Wide next = sum * step.factor;
  const double high = next.high + next.low;
  return {high, next.low - (high - next.high)};
}

// Runs through a table, and hands `keep` each chunk's number, its elements and their exponent.
template <typename Keep>
__device__ __forceinline__ Probe walk(const Step *steps, uint32_t chunks, Wide x, Keep keep) {
  constexpr int BIAS = 1023;
  constexpr int FRACTION_BITS = 20; // in a double's high word
  Wide last = {1, 0};
  Wide before = {0, 0};
  int exponent = 0;
  uint32_t count = 0;
  Step ready[READY_ROWS];
#pragma unroll
  for (uint32_t i = 0; i < READY_ROWS; i++)
    ready[i] = steps[i];
  for (uint32_t c = 0; c < chunks; c++, steps += CHUNK_ROWS) {
    RowChunk chunk;
#pragma unroll
    for (uint32_t i = 0; i < CHUNK_ROWS; i++) {
      const Step step = ready[i % READY_ROWS];
      ready[i % READY_ROWS] = steps[i + READY_ROWS];
      chunk.elements[i] = last.high;
      const Wide next = next_element(step, x, last, before);
      // The row's pivot is next / (last * factor), and the negative ones count.
      count += (sign_word(next.high) ^ sign_word(last.high) ^ sign_word(step.factor.high)) >> 31;
      before = last;
      last = next;
    }
    keep(c, chunk, exponent);

    const int grown =
        (__double2hiint(fmax(fabs(last.high), fabs(before.high))) >> FRACTION_BITS) - BIAS;
    const double scale = __hiloint2double((BIAS - grown) << FRACTION_BITS, 0);
    last = {last.high * scale, last.low * scale};
    before = {before.high * scale, before.low * scale};
    exponent += grown;
  }
  return {x, fabs(last.high), exponent, count};
}

} // namespace wm
