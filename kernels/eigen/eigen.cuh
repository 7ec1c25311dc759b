// What both eigenvalue algorithms share: the scaled matrix, and the interval that holds the
// selection.
#pragma once

#include <float.h>
#include <math.h>

#include "kernels/common/algorithm.cuh"
#include "kernels/device/warp.cuh"
#include "warpmark/eigen.h"

namespace wm {

extern const Algorithm<wm_eigen_args> EIGEN_CLASSIC, EIGEN_TUNED;

// A pivot smaller than TINY is replaced by -TINY. In the scaled matrix that moves no eigenvalue
// noticeably and lets no quotient overflow.
template <typename T> struct Real;
template <> struct Real<float> {
  static constexpr float EPS = FLT_EPSILON, MIN = FLT_MIN, TINY = 0x1p-100F;
  static constexpr int DIGITS = FLT_MANT_DIG;
};
template <> struct Real<double> {
  static constexpr double EPS = DBL_EPSILON, MIN = DBL_MIN, TINY = 0x1p-900;
  static constexpr int DIGITS = DBL_MANT_DIG;
};

// The diagonal entry and the square of the entry to its left, scaled by a power of two.
template <typename T> struct alignas(2 * sizeof(T)) Row {
  T diagonal, square;
};

// One step of the Sturm sequence. Negative pivots count the eigenvalues at or below x.
template <typename T> __device__ __forceinline__ T next_pivot(Row<T> row, T x, T pivot) {
  pivot = (row.diagonal - x) - row.square / pivot;
  return fabs(pivot) < Real<T>::TINY ? -Real<T>::TINY : pivot;
}

// Eigenvalues number `first` up to `last` lie in (low, high].
template <typename T> struct Interval {
  T low, high;
  uint32_t first, last;
  __device__ T middle() const { return low / 2 + high / 2; }
};

template <typename T> struct Spectrum {
  T norm, precision;   // the norm is scaled
  int exponent;        // of the scale
  uint32_t begin, end; // the selected indices
  Interval<T> whole;

  __device__ bool converged(T low, T high) const {
    return high - low <= fmax(precision * fmax(fabs(low), fabs(high)), Real<T>::EPS * norm);
  }
  __device__ T unscaled(T value) const { return scalbn(fmin(fmax(value, -norm), norm), exponent); }
};

template <int THREADS, typename T> __device__ T block_max(T value) {
  __shared__ T of_warp[THREADS / WARP];
  const auto larger = [](T a, T b) { return fmax(a, b); };
  value = warp_reduce(value, larger);
  __syncthreads();
  if (lane_id() == 0)
    of_warp[warp_id()] = value;
  __syncthreads();
  return warp_reduce(of_warp[lane_id() % (THREADS / WARP)], larger);
}

// The eigenvalues at or below a scaled limit.
template <typename T>
__device__ uint32_t count_through(const Row<T> *rows, uint32_t n, T limit,
                                  const Spectrum<T> &spectrum) {
  if (fabs(limit) > 2 * spectrum.norm)
    return limit > 0 ? n : 0;
  uint32_t count = 0;
  T pivot = 1;
#pragma unroll 8
  for (uint32_t i = 0; i < n; i++) {
    pivot = next_pivot(rows[i], limit, pivot);
    count += pivot < 0;
  }
  return count;
}

// The largest T that is not above a scaled double, so that (low, high] keeps its meaning.
template <typename T> __device__ T scaled_limit(double limit, int exponent) {
  const double scaled = scalbn(limit, -exponent);
  if constexpr (sizeof(T) == sizeof(float))
    return __double2float_rd(scaled);
  else
    return scaled;
}

// One whole block calls this. It scales the matrix so that its largest entry is in [1, 2), which
// keeps squares from overflowing, finds the Gershgorin interval and the selection, and writes the
// result.
template <int THREADS, typename T>
__device__ Spectrum<T> prepare(const wm_eigen_args &args, Row<T> *rows) {
  const auto n = static_cast<uint32_t>(args.n);
  const T *const d = static_cast<const T *>(args.diagonal), *const e = static_cast<const T *>(
                                                                args.off_diagonal);
  T largest = 0;
#pragma unroll 4
  for (uint32_t i = threadIdx.x; i < n; i += THREADS) {
    const T left = i ? e[i - 1] : 0;
    largest = isfinite(d[i]) && isfinite(left) ? fmax(largest, fmax(fabs(d[i]), fabs(left)))
                                               : T(INFINITY);
  }
  largest = block_max<THREADS>(largest);
  const bool finite = isfinite(largest);

  Spectrum<T> spectrum{};
  spectrum.exponent = finite && largest > 0 ? ilogb(largest) : 0;
  spectrum.precision = fmax(static_cast<T>(args.precision), Real<T>::EPS);
  T below = -INFINITY, above = -INFINITY;
#pragma unroll 4
  for (uint32_t i = threadIdx.x; i < n; i += THREADS) {
    const T middle = scalbn(d[i], -spectrum.exponent),
            left = i ? scalbn(e[i - 1], -spectrum.exponent) : 0;
    const T radius = fabs(left) + (i + 1 < n ? fabs(scalbn(e[i], -spectrum.exponent)) : 0);
    rows[i] = {middle, left * left};
    below = fmax(below, radius - middle);
    above = fmax(above, radius + middle);
  }
  spectrum.whole = {-block_max<THREADS>(below), block_max<THREADS>(above), 0, n};
  spectrum.norm = n ? fmax(-spectrum.whole.low, spectrum.whole.high) : 0;

  const T norm = scalbn(spectrum.norm, spectrum.exponent);
  uint32_t status = isinf(norm) || (largest > 0 && norm < Real<T>::MIN) ? WM_FAULT_RANGE : 0;
  status = finite ? status : WM_FAULT_NONFINITE;
  if (args.select == WM_EIGEN_BY_VALUE && !status) {
    __shared__ uint32_t counts[2];
    const T low = scaled_limit<T>(args.low, spectrum.exponent),
            high = scaled_limit<T>(args.high, spectrum.exponent);
    if (threadIdx.x < 2)
      counts[threadIdx.x] = count_through(rows, n, threadIdx.x ? high : low, spectrum);
    __syncthreads();
    spectrum.whole = {fmax(low, spectrum.whole.low), fmin(high, spectrum.whole.high), counts[0],
                      max(counts[0], counts[1])};
  }
  const bool by_index = args.select == WM_EIGEN_BY_INDEX;
  spectrum.begin = by_index ? static_cast<uint32_t>(args.begin) : spectrum.whole.first;
  spectrum.end = by_index ? static_cast<uint32_t>(args.end) : spectrum.whole.last;
  if (status)
    spectrum.begin = spectrum.end = 0;
  if (threadIdx.x == 0)
    *args.result = {spectrum.begin, spectrum.end - spectrum.begin, status, 0};
  return spectrum;
}

inline uint64_t most_selected(const wm_eigen_args &args) {
  return args.select == WM_EIGEN_BY_INDEX ? args.end - args.begin : args.n;
}

} // namespace wm
