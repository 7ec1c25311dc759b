// Finds the sorted atoms that may be within the cutoff of a box, as runs of consecutive ones.
//
// Each lane of a warp takes one row of cells, in some image of the brick, and cuts it to the
// sphere. A row gives one run, or several where it crosses into the next image or passes the end
// of the table.
#pragma once

#include "kernels/pairs/pairs.cuh"

namespace wm {

template <typename T> struct Region {
  T low[3], high[3];
};

// Cells first_x to last_x of one row, inside the brick.
struct alignas(16) Cells {
  int first_x, last_x, y, z;
};

template <typename T> struct Translation {
  T along[3];
};

template <typename T> struct Run {
  uint32_t first, length; // of the sorted atoms
  Cells cells;
  Translation<T> translation;
  wm_shift shift;      // the same translation, in the caller's vectors
  uint32_t own_counts; // 1 if an atom is its own neighbour under that translation
};

// What is left of one lane's row. Along x its cells are numbered through the images.
struct RowCursor {
  int next_x, last_x;
  WrappedCell y, z;
};

// How far an interval is from a cell, along one axis.
template <typename T> __device__ __forceinline__ T gap_to_cell(T low, T high, int cell, T width) {
  const T edge = static_cast<T>(cell) * width;
  return fmax(fmax(edge - high, low - (edge + width)), T{0});
}

// Row number `row` of those near the region in a layer of cells.
template <typename T>
__device__ __forceinline__ RowCursor cut_row(const Grid<T> &grid, const Region<T> &region, T reach,
                                             int layer, int row) {
  const WrappedCell z = wrap_cell(layer, grid.cells[2]);
  const T moved_y = static_cast<T>(z.image) * grid.c_along_y;
  const T low_y = region.low[1] - moved_y;
  const int row_y = grid.cell_at(1, low_y - reach) + row;
  const WrappedCell y = wrap_cell(row_y, grid.cells[1]);
  const T gap_z = gap_to_cell(region.low[2], region.high[2], layer, grid.width[2]);
  const T gap_y = gap_to_cell(low_y, region.high[1] - moved_y, row_y, grid.width[1]);
  const T left = reach * reach - gap_z * gap_z - gap_y * gap_y;
  if (left < 0)
    return {1, 0, y, z};
  const T reach_x = sqrt(left);
  const T moved_x =
      static_cast<T>(y.image) * grid.b_along_x + static_cast<T>(z.image) * grid.c_along_x;
  return {grid.cell_at(0, region.low[0] - moved_x - reach_x),
          grid.cell_at(0, region.high[0] - moved_x + reach_x), y, z};
}

// Opposite images get exactly opposite translations.
template <typename T>
__device__ __forceinline__ void set_image(Run<T> &run, const Grid<T> &grid, const int image[3],
                                          bool half) {
  if (image[0] == 0 && image[1] == 0 && image[2] == 0)
    return;
  Vector translation = {};
  int leading = 0;
#pragma unroll
  for (int k = 0; k < 3; k++) {
    translation = add_times(translation, image[k], grid.lattice.vectors[k]);
    run.shift.a += image[k] * grid.shift_of[k].a;
    run.shift.b += image[k] * grid.shift_of[k].b;
    run.shift.c += image[k] * grid.shift_of[k].c;
    leading = leading != 0 ? leading : image[k];
  }
#pragma unroll
  for (int k = 0; k < 3; k++)
    run.translation.along[k] = grid.snapped(k, translation.at[k]);
  run.own_counts = !half || leading > 0 ? 1 : 0;
}

// The row's next run, which is empty if the row has ended.
template <typename T>
__device__ __forceinline__ Run<T> take_run(RowCursor &row, const Grid<T> &grid,
                                           const uint32_t *starts, bool half) {
  Run<T> run = {};
  if (row.next_x > row.last_x)
    return run;
  const WrappedCell x = wrap_cell(row.next_x, grid.cells[0]);
  const uint32_t slot = grid.slot_of(x.cell, row.y.cell, row.z.cell);
  auto cells =
      static_cast<int>(min(static_cast<uint32_t>(row.last_x - row.next_x + 1), grid.slots - slot));
  if (grid.cells[0] != 0)
    cells = min(cells, grid.cells[0] - x.cell);
  row.next_x += cells;

  run.first = starts[grid.first_slot + slot];
  run.length = starts[grid.first_slot + slot + cells] - run.first;
  run.cells = {x.cell, x.cell + cells - 1, row.y.cell, row.z.cell};
  const int image[3] = {x.image, row.y.image, row.z.image};
  set_image(run, grid, image, half);
  return run;
}

// A whole warp calls this with one region. It calls `visit` with a run for each lane, as often as
// it takes to cover every image of every atom within the cutoff, each once.
template <typename T, typename Visit>
__device__ __forceinline__ void for_each_run(const Grid<T> &grid, const uint32_t *starts,
                                             const Region<T> &region, bool half, Visit visit) {
  T farthest = 0;
#pragma unroll
  for (int k = 0; k < 3; k++)
    farthest = fmax(farthest, fmax(-region.low[k], region.high[k]));
  const T reach = grid.reach + SLACK<T> * farthest;
  const int first_layer = grid.cell_at(2, region.low[2] - reach);
  const int layers = grid.cell_at(2, region.high[2] + reach) - first_layer + 1;
  // Shear moves each layer's rows, so this is the most that any layer needs.
  const int layer_rows = grid.cell_at(1, region.high[1] - region.low[1] + 2 * reach) + 2;

#pragma unroll 1
  for (int first = 0; first < layers * layer_rows; first += WARP) {
    const int number = first + lane_id();
    RowCursor row = {1, 0, {}, {}};
    if (number < layers * layer_rows)
      row = cut_row(grid, region, reach, first_layer + number / layer_rows, number % layer_rows);
    while (__any_sync(ALL_LANES, row.next_x <= row.last_x))
      visit(take_run(row, grid, starts, half));
  }
}

// An image of an atom. The tag is twice the atom's index, plus the run's own_counts, so that one
// comparison tells whether a row may hold it.
template <typename T> struct alignas(16) Candidate {
  T at[3];
  uint32_t tag;

  __device__ __forceinline__ uint32_t index() const { return tag / 2; }
  __device__ __forceinline__ bool belongs_in_row(uint32_t atom, bool half) const {
    return half ? tag > 2 * atom : tag != 2 * atom;
  }
  // No distance from it is within any cutoff.
  static __device__ __forceinline__ Candidate none() { return {{INFINITE<T>, 0, 0}, 0}; }
};

template <typename T>
__device__ __forceinline__ Candidate<T> image_of(const PlacedAtom<T> &atom,
                                                 const Translation<T> &by, uint32_t own_counts) {
  return {{atom.at[0] + by.along[0], atom.at[1] + by.along[1], atom.at[2] + by.along[2]},
          2 * atom.index + own_counts};
}

// In a hashed grid other cells share a run's slots, and their atoms would be found twice.
template <typename T>
__device__ __forceinline__ bool is_in_cells(const Grid<T> &grid, const PlacedAtom<T> &atom,
                                            const Cells &cells) {
  const int x = grid.home_cell(0, atom.at[0]);
  return x >= cells.first_x && x <= cells.last_x && grid.home_cell(1, atom.at[1]) == cells.y &&
         grid.home_cell(2, atom.at[2]) == cells.z;
}

// A pair's shift is its run's, less the neighbour's wraps, plus those of the row's atom.
__device__ __forceinline__ wm_shift operator-(wm_shift s, wm_shift t) {
  return {s.a - t.a, s.b - t.b, s.c - t.c};
}
__device__ __forceinline__ wm_shift operator+(wm_shift s, wm_shift t) {
  return {s.a + t.a, s.b + t.b, s.c + t.c};
}

// Every test of a distance takes these roundings, in this order.
template <typename T> __device__ __forceinline__ T distance_squared(const T p[3], const T q[3]) {
  const T x = p[0] - q[0];
  const T y = p[1] - q[1];
  const T z = p[2] - q[2];
  return fma(z, z, fma(y, y, x * x));
}

// Where an atom's next entry goes, and how many more fit.
struct alignas(16) RowSpace {
  uint64_t next;
  uint32_t room;
};

__device__ __forceinline__ uint64_t row_start(const wm_pairs_args &args, uint32_t atom) {
  return args.layout == WM_PAIRS_MATRIX ? atom * args.capacity : args.offsets[atom];
}

// After the first `count` entries of the row at `start`.
__device__ __forceinline__ RowSpace space_after(const wm_pairs_args &args, uint64_t start,
                                                uint32_t count) {
  const uint64_t used = args.layout == WM_PAIRS_MATRIX ? count : start + count;
  const uint64_t left = used < args.capacity ? args.capacity - used : 0;
  return {start + count, static_cast<uint32_t>(left < UINT32_MAX ? left : UINT32_MAX)};
}

// A list is far larger than the atoms, and should not push them out of L2.
template <typename Word> __device__ __forceinline__ void store_entry(Word *to, Word value) {
  __stcs(to, value);
}

} // namespace wm
