// One system's grid of cells, and its share of the table of slots.
//
// Cells are about a cutoff wide in y and z, and short in x, so that a row of them can be cut to a
// sphere. A row's cells have consecutive slots. The table has two slots an atom, whatever the
// volume: a periodic grid that fits is stored whole, and in any other the rows start at hashed
// slots and may overlap.
//
// Periodic coordinates and translations are whole multiples of one small step, so that their sums
// are exact. That makes the distance from i to j the same bits as that from j to i.
#pragma once

#include <limits>

#include "kernels/common/tuning.cuh"
#include "kernels/pairs/lattice.cuh"
#include "warpmark/pairs.h"

namespace wm {

constexpr uint32_t SLOTS_PER_ATOM = 2;
constexpr uint32_t SLOTS_PER_SYSTEM = 16;
// These keep the three parts of a shift, one from the search and one from each atom, within 31
// bits.
constexpr double MOST_WRAPS = 1 << 29;
constexpr double MOST_SHEAR = 1 << 18;

template <typename T> constexpr int DIGITS = std::numeric_limits<T>::digits;
template <typename T> constexpr T INFINITE = std::numeric_limits<T>::infinity();
template <typename T> constexpr T NOT_A_NUMBER = std::numeric_limits<T>::quiet_NaN();
// A search goes farther than the cutoff by this share of the lengths that it computes with. The
// edge of a row takes about four roundings of them, on each of three axes.
template <typename T> constexpr T SLACK = 16 * std::numeric_limits<T>::epsilon();
template <typename T>
constexpr double MAX_EXTENT = sizeof(T) == 4 ? WM_PAIRS_MAX_EXTENT_F32 : WM_PAIRS_MAX_EXTENT_F64;

// The slots before a system are those of the atoms and systems before it.
__host__ __device__ constexpr uint32_t slots_for(uint64_t atoms, uint64_t systems) {
  return static_cast<uint32_t>(SLOTS_PER_ATOM * atoms + SLOTS_PER_SYSTEM * systems);
}

// A cell along one axis, and which image of the brick it is in.
struct WrappedCell {
  int image;
  int cell;
};

// A count of zero stands for an open axis.
__device__ __forceinline__ WrappedCell wrap_cell(int cell, int count) {
  if (count == 0 || (cell >= 0 && cell < count))
    return {0, cell};
  const int image = (cell < 0 ? cell - count + 1 : cell) / count;
  return {image, cell - image * count};
}

template <typename T> struct Grid {
  TurnedLattice lattice;
  double step, per_step;
  T width[3], per_width[3];
  T b_along_x, c_along_x, c_along_y; // the lattice's shear
  T reach;                           // the cutoff and its slack
  int cells[3];                      // zero for an open axis
  wm_shift shift_of[3];              // one of each of the lattice's vectors
  uint32_t first_atom, end_atom;
  uint32_t first_slot, slots;
  uint32_t fault; // with one, the system's atoms are in no slot
  bool hashed;
  bool is_small; // then its atoms are in no slot either, and small.cu searches it

  __device__ __forceinline__ T snapped(int axis, double length) const {
    return static_cast<T>(cells[axis] == 0 ? length : rint(length * per_step) * step);
  }

  // Numbers run on through the images of the brick.
  __device__ __forceinline__ int cell_at(int axis, T coordinate) const {
    return static_cast<int>(floor(coordinate * per_width[axis]));
  }

  // An atom on the brick's far face belongs to the last cell.
  __device__ __forceinline__ int home_cell(int axis, T coordinate) const {
    const int cell = cell_at(axis, coordinate);
    return cells[axis] == 0 ? cell : min(cell, cells[axis] - 1);
  }

  // Counted from first_slot.
  __device__ __forceinline__ uint32_t slot_of(int x, int y, int z) const {
    if (!hashed)
      return (z * cells[1] + y) * cells[0] + x;
    // These are 2^32 over the plastic number and over its square, which spread a patch of rows
    // well.
    const uint32_t spread =
        static_cast<uint32_t>(y) * 0xC13FA9A9U + static_cast<uint32_t>(z) * 0x91E10DA5U;
    const auto row_start = static_cast<uint32_t>(uint64_t{spread} * slots >> 32);
    // The bias makes every x positive. The sum cannot wrap, which would break a row.
    constexpr uint32_t BIAS = 1U << 30;
    return (row_start + (static_cast<uint32_t>(x) + BIAS)) % slots;
  }
};

// A bound on the lengths that a search of the periodic axes computes with.
__device__ __forceinline__ double search_scale(const TurnedLattice &lattice, double cutoff) {
  const Vector &b = lattice.vectors[1];
  const Vector &c = lattice.vectors[2];
  const double images_z = cutoff * lattice.per_side[2] + 2;
  const double images_y = (cutoff + images_z * fabs(c.at[1])) * lattice.per_side[1] + 2;
  return cutoff + lattice.side(0) + lattice.side(1) + lattice.side(2) +
         images_z * (fabs(c.at[0]) + fabs(c.at[1])) + images_y * fabs(b.at[0]);
}

template <typename T>
__device__ bool is_within_limits(const TurnedLattice &lattice, double cutoff, uint32_t atoms) {
  bool within = lattice.well_formed && search_scale(lattice, cutoff) <= MAX_EXTENT<T> * cutoff;
  double longest_row = atoms;
#pragma unroll
  for (int k = 0; k < 3; k++) {
    if (k >= lattice.periodic_axes)
      break;
    within = within && cutoff <= WM_PAIRS_MAX_IMAGES * lattice.side(k) &&
             largest_part(lattice.in_caller_vectors[k]) <= MOST_SHEAR;
    longest_row *= floor(2 * cutoff * lattice.per_side[k]) + 1;
  }
  return within && longest_row <= UINT32_MAX;
}

// Narrower rows fit a sphere better, and pay once there are enough atoms to fill them. Only a fully
// periodic system has a known density.
__device__ __forceinline__ int rows_per_cutoff(const TurnedLattice &lattice, double cutoff,
                                               uint32_t atoms) {
  double in_cutoff_cube = atoms;
  for (const double per_side : lattice.per_side)
    in_cutoff_cube *= cutoff * per_side;
  if (in_cutoff_cube > pairs_tuning::THIRDS_FROM)
    return 3;
  return in_cutoff_cube > pairs_tuning::HALVES_FROM ? 2 : 1;
}

template <typename T> __device__ void choose_cells(Grid<T> &grid, double cutoff) {
  // A side that is a little short of a whole number of cells still gets that number.
  constexpr double NEARLY = 0.1;
  const TurnedLattice &lattice = grid.lattice;
  const double row_width = static_cast<double>(grid.reach) /
                           rows_per_cutoff(lattice, cutoff, grid.end_atom - grid.first_atom);
  double all_cells = 1;
  for (int k = 0; k < 3; k++) {
    double width = k == 0 ? row_width / pairs_tuning::CELLS_PER_ROW_WIDTH : row_width;
    if (k < lattice.periodic_axes) {
      grid.cells[k] = max(1, static_cast<int>(lattice.side(k) / width + NEARLY));
      width = lattice.side(k) / grid.cells[k];
    }
    grid.width[k] = static_cast<T>(width);
    grid.per_width[k] = static_cast<T>(1 / width);
    all_cells *= grid.cells[k];
  }
  grid.hashed = lattice.periodic_axes < 3 || all_cells > grid.slots;
}

__device__ __forceinline__ wm_shift shift_from(const Vector &whole) {
  return {static_cast<int32_t>(whole.at[0]), static_cast<int32_t>(whole.at[1]),
          static_cast<int32_t>(whole.at[2])};
}

// Fills in all that follows from the lattice.
template <typename T> __device__ void measure_grid(Grid<T> &grid, double cutoff) {
  const TurnedLattice &lattice = grid.lattice;
  const double longest_side = fmax(fmax(lattice.side(0), lattice.side(1)), lattice.side(2));
  // T holds every multiple of the step up to an image that is within the cutoff of the brick.
  const int step_exponent = ilogb(longest_side + 2 * cutoff) + 1 - DIGITS<T>;
  grid.step = ldexp(1.0, step_exponent);
  grid.per_step = ldexp(1.0, -step_exponent);
  grid.b_along_x = static_cast<T>(lattice.vectors[1].at[0]);
  grid.c_along_x = static_cast<T>(lattice.vectors[2].at[0]);
  grid.c_along_y = static_cast<T>(lattice.vectors[2].at[1]);
  grid.reach =
      static_cast<T>(cutoff + static_cast<double>(SLACK<T>) * search_scale(lattice, cutoff));
  for (int k = 0; k < 3; k++)
    grid.shift_of[k] = shift_from(lattice.in_caller_vectors[k]);
  choose_cells(grid, cutoff);
}

// Whether at most one image of an atom can be within the cutoff of another.
__device__ __forceinline__ bool has_room_for(const TurnedLattice &lattice, double cutoff) {
  bool has_room = true;
#pragma unroll
  for (int k = 0; k < 3; k++)
    has_room = has_room && (k >= lattice.periodic_axes || lattice.side(k) >= 2 * cutoff);
  return has_room;
}

template <typename T>
__device__ Grid<T> grid_of(const wm_pairs_args &args, uint64_t system, bool allows_small) {
  Grid<T> grid = {};
  grid.lattice = lattice_of(args.cells ? static_cast<const T *>(args.cells) + 9 * system : nullptr,
                            args.periodic ? args.periodic + 3 * system : nullptr);
  const uint32_t *const offsets = args.system_offsets;
  grid.first_atom = offsets ? offsets[system] : 0;
  grid.end_atom = offsets ? offsets[system + 1] : static_cast<uint32_t>(args.n);
  if (grid.first_atom > grid.end_atom || grid.end_atom > args.n ||
      (system == 0 && grid.first_atom != 0) ||
      (system + 1 == args.systems && grid.end_atom != args.n)) {
    grid.fault = WM_FAULT_RANGE;
    return grid;
  }
  const uint32_t atoms = grid.end_atom - grid.first_atom;
  if (atoms == 0)
    return grid; // its cell may be anything
  grid.first_slot = slots_for(grid.first_atom, system);
  grid.slots = slots_for(atoms, 1);
  if (!is_within_limits<T>(grid.lattice, args.cutoff, atoms)) {
    grid.fault = WM_FAULT_BOX;
    return grid;
  }
  measure_grid(grid, args.cutoff);
  grid.is_small = allows_small && atoms <= pairs_tuning::SMALL_SYSTEM &&
                  has_room_for(grid.lattice, args.cutoff);
  return grid;
}

} // namespace wm
