// Boxes and periodic distances. The lattice is triangular, so translations can be tried axis by
// axis: those along c that bring z near enough, for each of them those along b, and then the best
// along a. Rounding each axis once would miss pairs in a skewed cell.
#pragma once

#include <math.h>

#include "kernels/device/warp.cuh"

namespace wm {

template <typename T> struct Vec {
  T x, y, z;
  __device__ Vec operator+(Vec o) const { return {x + o.x, y + o.y, z + o.z}; }
  __device__ Vec operator-(Vec o) const { return {x - o.x, y - o.y, z - o.z}; }
  __device__ Vec operator*(T s) const { return {x * s, y * s, z * s}; }
  __device__ T norm2() const { return x * x + y * y + z * z; }
  __device__ Vec min(Vec o) const { return {fmin(x, o.x), fmin(y, o.y), fmin(z, o.z)}; }
  __device__ Vec max(Vec o) const { return {fmax(x, o.x), fmax(y, o.y), fmax(z, o.z)}; }

  // Row `i` of an array of four reals a row, which may be aligned to one real only.
  static __device__ __forceinline__ Vec load(const T *rows, uint64_t i) {
    if constexpr (sizeof(T) == 4)
      if (reinterpret_cast<uintptr_t>(rows) % sizeof(float4) == 0) {
        const float4 row = reinterpret_cast<const float4 *>(rows)[i];
        return {row.x, row.y, row.z};
      }
    return {rows[4 * i], rows[4 * i + 1], rows[4 * i + 2]};
  }
  __device__ void store(T *rows, uint64_t i) const {
    rows[4 * i] = x;
    rows[4 * i + 1] = y;
    rows[4 * i + 2] = z;
    rows[4 * i + 3] = 0;
  }
};

template <typename T> struct Box {
  Vec<T> center, extent;

  // A box that is near nothing.
  static __device__ Box nowhere() { return {{0, 0, 0}, {-INFINITY, -INFINITY, -INFINITY}}; }
  __device__ bool is_nowhere() const { return extent.x < 0; }
  // `low` and `high` are measured from `origin`.
  static __device__ Box spanning(Vec<T> origin, Vec<T> low, Vec<T> high) {
    return {origin + (low + high) * T(0.5), (high - low) * T(0.5)};
  }
};

template <typename T> struct Lattice {
  T ax, bx, by, cx, cy, cz;
  T over_ax, over_by, over_cz; // zero in open space, which turns every wrap off
  T cutoff;
  bool skewed, valid;

  __device__ Lattice(const T *box, T cutoff_)
      : ax(box[0]), bx(box[3]), by(box[4]), cx(box[6]), cy(box[7]), cz(box[8]), cutoff(cutoff_) {
    skewed = bx != 0 || cx != 0 || cy != 0;
    const bool open = !skewed && ax == 0 && by == 0 && cz == 0;
    over_ax = open ? 0 : 1 / ax;
    over_by = open ? 0 : 1 / by;
    over_cz = open ? 0 : 1 / cz;
    // A face's distance is the side over the length of these. The slack lets rounding pass a box of
    // exactly twice the cutoff.
    const T normal_a = Vec<T>{1, bx * over_by, (bx * over_by * cy - cx) * over_cz}.norm2();
    const T normal_b = Vec<T>{0, 1, cy * over_cz}.norm2();
    const T least = 4 * cutoff * cutoff * (1 - T(0x1p-20));
    valid =
        box[1] == 0 && box[2] == 0 && box[5] == 0 &&
        (open || (ax > 0 && by > 0 && cz > 0 && isfinite(ax + by + cz) &&
                  ax * ax >= least * normal_a && by * by >= least * normal_b && cz * cz >= least));
  }

  __device__ Vec<T> shifted(Vec<T> p, T i, T j, T k) const {
    return {p.x - k * cx - j * bx - i * ax, p.y - k * cy - j * by, p.z - k * cz};
  }

  __device__ Vec<T> wrapped(Vec<T> p) const {
    const T c = p.z * over_cz, b = (p.y - c * cy) * over_by, a = (p.x - c * cx - b * bx) * over_ax;
    return shifted(p, floor(a), floor(b), floor(c));
  }

  // The shortest image of a difference, or NaN if it is too large for its type to place in the
  // cell.
  __device__ Vec<T> nearest(Vec<T> d) const {
    const T k = rint(d.z * over_cz), j = rint((d.y - k * cy) * over_by);
    const Vec<T> guess = shifted(d, rint((d.x - k * cx - j * bx) * over_ax), j, k);
    const T side = fmin(ax, fmin(by, cz));
    if (!skewed || 4 * guess.norm2() <= side * side)
      return guess;
    if (!(guess.norm2() <= Vec<T>{ax, by, cz}.norm2()))
      return {NAN, NAN, NAN};
    Vec<T> best = guess;
    const T reach = sqrt(guess.norm2());
    any_image(guess, reach, reach, [&](Vec<T> image) {
      if (image.norm2() < best.norm2())
        best = image;
      return false;
    });
    return best;
  }

  // Whether some image of the difference `d` is nearer than `reach` to the box of half-size
  // `extent`.
  __device__ __forceinline__ bool within(Vec<T> d, Vec<T> extent, T reach) const {
    const auto close = [=](Vec<T> image) {
      const Vec<T> gap = Vec<T>{fabs(image.x), fabs(image.y), fabs(image.z)} - extent;
      return gap.max({0, 0, 0}).norm2() < reach * reach;
    };
    if (skewed)
      return any_image(d, extent.y + reach, extent.z + reach, close);
    return close(rounded(d));
  }

  __device__ __forceinline__ bool near(Box<T> a, Box<T> b) const {
    return within(a.center - b.center, a.extent + b.extent, cutoff);
  }
  __device__ __forceinline__ bool near(Box<T> box, Vec<T> point) const {
    return within(point - box.center, box.extent, cutoff);
  }

  // The one image of `d` that is within the cutoff of the box of half-size `extent`. False if there
  // may be more than one.
  __device__ __forceinline__ bool only_image(Vec<T> d, Vec<T> extent, Vec<T> &image) const {
    const Vec<T> reach = extent + Vec<T>{cutoff, cutoff, cutoff};
    if (!skewed) {
      image = rounded(d);
      return (fabs(image.x) + reach.x) * over_ax < 1 && (fabs(image.y) + reach.y) * over_by < 1 &&
             (fabs(image.z) + reach.z) * over_cz < 1;
    }
    int count = 0;
    any_image(d, reach.y, reach.z, [&](Vec<T> candidate) {
      if (fabs(candidate.x) < reach.x) {
        image = candidate;
        count += (fabs(candidate.x) + reach.x) * over_ax < 1 ? 1 : 2;
      }
      return count > 1;
    });
    return count == 1;
  }

private:
  __device__ __forceinline__ Vec<T> rounded(Vec<T> d) const {
    return {d.x - ax * rint(d.x * over_ax), d.y - by * rint(d.y * over_by),
            d.z - cz * rint(d.z * over_cz)};
  }

  // Tries the images with |y| <= reach_y and |z| <= reach_z, each at its best x, until one is
  // accepted.
  template <typename Accept>
  __device__ bool any_image(Vec<T> d, T reach_y, T reach_z, Accept accept) const {
    const T k = ceil((d.z - reach_z) * over_cz);
    for (int ks = static_cast<int>(floor((d.z + reach_z) * over_cz) - k); ks >= 0; ks--) {
      const Vec<T> layer = shifted(d, 0, 0, k + static_cast<T>(ks));
      const T first = ceil((layer.y - reach_y) * over_by);
      for (int js = static_cast<int>(floor((layer.y + reach_y) * over_by) - first); js >= 0; js--) {
        const T j = first + static_cast<T>(js), x = layer.x - j * bx;
        if (accept(Vec<T>{x - ax * rint(x * over_ax), layer.y - j * by, layer.z}))
          return true;
      }
    }
    return false;
  }
};

} // namespace wm
