// Any periodic cell as a rectangular brick.
//
// The cell is turned so that its first periodic vector lies along x and its second in the xy plane,
// which leaves the open directions last. The brick whose sides are the diagonal of those vectors
// then fills space under the same translations, with each row of bricks shifted against the one
// before. So a grid over it is rectangular however sheared the cell is. All of this is in double.
#pragma once

#include "kernels/device/warp.cuh"

namespace wm {

constexpr uint32_t DEFAULT_STRIDE = 4;

// Takes a `stride` as a caller gives it, and returns zero if it is not allowed.
inline uint32_t stride_or_default(uint32_t stride) {
  if (stride == 0)
    return DEFAULT_STRIDE;
  return stride < 3 ? 0 : stride;
}

struct Vector {
  double at[3];
};

template <typename T> __device__ __forceinline__ Vector load_vector(const T *reals) {
  return {{static_cast<double>(reals[0]), static_cast<double>(reals[1]),
           static_cast<double>(reals[2])}};
}

__device__ __forceinline__ double dot(const Vector &p, const Vector &q) {
  return fma(p.at[2], q.at[2], fma(p.at[1], q.at[1], p.at[0] * q.at[0]));
}

// p + times * q
__device__ __forceinline__ Vector add_times(const Vector &p, double times, const Vector &q) {
  return {
      {fma(times, q.at[0], p.at[0]), fma(times, q.at[1], p.at[1]), fma(times, q.at[2], p.at[2])}};
}

__device__ __forceinline__ bool is_finite(const Vector &p) {
  return isfinite(p.at[0]) && isfinite(p.at[1]) && isfinite(p.at[2]);
}

__device__ __forceinline__ bool is_zero(const Vector &p) {
  return p.at[0] == 0 && p.at[1] == 0 && p.at[2] == 0;
}

// It ignores NaN.
__device__ __forceinline__ double largest_part(const Vector &p) {
  return fmax(fmax(fabs(p.at[0]), fabs(p.at[1])), fabs(p.at[2]));
}

__device__ __forceinline__ Vector unit_vector(int axis) {
  return {{axis == 0 ? 1.0 : 0.0, axis == 1 ? 1.0 : 0.0, axis == 2 ? 1.0 : 0.0}};
}

struct TurnedLattice {
  int periodic_axes; // so many of the first axes are periodic
  bool well_formed;  // the periodic vectors are finite and independent
  Vector axes[3];    // of the turned frame, as the caller sees them
  // Lower triangular, and sheared by at most half a side. An open axis has zeros.
  Vector vectors[3];
  Vector in_caller_vectors[3]; // each of those as whole numbers of the caller's three
  double per_side[3];          // zero for an open axis

  __device__ __forceinline__ double side(int axis) const { return vectors[axis].at[axis]; }
};

// What is left of p at right angles to the first `count` axes.
__device__ __forceinline__ Vector rejected(const TurnedLattice &lattice, int count, Vector p) {
  for (int k = 0; k < count; k++)
    p = add_times(p, -dot(p, lattice.axes[k]), lattice.axes[k]);
  return p;
}

// The caller's x, y or z, whichever is farthest from the first `count` axes.
__device__ __forceinline__ Vector open_direction(const TurnedLattice &lattice, int count) {
  Vector best = {};
  for (int k = 0; k < 3; k++) {
    const Vector left = rejected(lattice, count, unit_vector(k));
    if (dot(left, left) > dot(best, best))
      best = left;
  }
  return best;
}

// Makes `toward` the next axis. Rejecting twice keeps the angles right in a very flat cell.
__device__ __forceinline__ void set_axis(TurnedLattice &lattice, int axis, const Vector &toward) {
  const Vector left = rejected(lattice, axis, rejected(lattice, axis, toward));
  const double length = sqrt(dot(left, left));
  // Most cells are full of zeros, and dividing one takes the GPU's slow path.
  for (int k = 0; k < 3; k++)
    lattice.axes[axis].at[k] = left.at[k] == 0 && length > 0 ? 0 : left.at[k] / length;
}

// Makes the caller's vector number `which` the periodic one of an axis that has been set.
__device__ __forceinline__ void add_periodic(TurnedLattice &lattice, int axis, int which,
                                             const Vector &given) {
  lattice.periodic_axes = axis + 1;
  Vector vector = {};
  for (int k = 0; k <= axis; k++)
    vector.at[k] = dot(given, lattice.axes[k]);
  Vector multiples = unit_vector(which);
  for (int k = axis - 1; k >= 0; k--) {
    const double shear = rint(vector.at[k] * lattice.per_side[k]);
    vector = add_times(vector, -shear, lattice.vectors[k]);
    multiples = add_times(multiples, -shear, lattice.in_caller_vectors[k]);
  }
  lattice.vectors[axis] = vector;
  lattice.in_caller_vectors[axis] = multiples;
  lattice.per_side[axis] = 1 / vector.at[axis];
  lattice.well_formed = lattice.well_formed && is_finite(vector) && vector.at[axis] > 0;
}

// `cell` and `periodic` are one system's, as in wm_pairs_args, and either may be null.
// One thread's latency counts here, so its loads come first and no array has a computed index.
template <typename T>
__device__ __forceinline__ TurnedLattice lattice_of(const T *cell, const uint8_t *periodic) {
  Vector given[3] = {};
  int repeating = 0; // a bit for each vector that is still to be added
#pragma unroll
  for (int which = 0; cell && which < 3; which++) {
    given[which] = load_vector(cell + ptrdiff_t{3} * which);
    repeating |= (periodic ? periodic[which] != 0 : !is_zero(given[which])) ? 1 << which : 0;
  }

  TurnedLattice lattice = {};
  lattice.well_formed = true;
#pragma unroll
  for (int axis = 0; axis < 3; axis++) {
    const int which = __ffs(repeating) - 1;
    Vector toward = repeating ? given[0] : open_direction(lattice, axis);
    for (int k = 1; k < 3; k++)
      toward = which == k ? given[k] : toward;
    set_axis(lattice, axis, toward);
    if (repeating)
      add_periodic(lattice, axis, which, toward);
    repeating &= repeating - 1;
  }
  return lattice;
}

struct Wrapped {
  Vector position; // in the turned frame, and inside the brick
  Vector wraps;    // how many of each of the caller's vectors were taken off
};

__device__ __forceinline__ Wrapped wrap(const TurnedLattice &lattice, const Vector &given) {
  Wrapped atom = {};
#pragma unroll
  for (int k = 0; k < 3; k++)
    atom.position.at[k] = dot(given, lattice.axes[k]);
#pragma unroll
  for (int k = 2; k >= 0; k--) {
    if (k >= lattice.periodic_axes)
      continue;
    const double bricks = floor(atom.position.at[k] * lattice.per_side[k]);
    atom.position = add_times(atom.position, -bricks, lattice.vectors[k]);
    atom.wraps = add_times(atom.wraps, bricks, lattice.in_caller_vectors[k]);
    // Rounding may have left it just outside.
    atom.position.at[k] = fmin(fmax(atom.position.at[k], 0.0), lattice.side(k));
  }
  return atom;
}

} // namespace wm
