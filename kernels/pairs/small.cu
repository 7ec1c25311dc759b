// Tests every pair of a small system, which costs less than finding its cells.
//
// A lane takes one atom, in the caller's order, and tests the others of its system at their nearest
// image. That gives it a bit for each. The warp then turns each lane's bits into that lane's row,
// so that a row is written in one go. Instructions bound it. Only one warp writes a row.
#include "kernels/pairs/runs.cuh"

namespace wm {
namespace {

using pairs_tuning::SMALL_SYSTEM;
constexpr int WARPS = 4;
constexpr int THREADS = WARPS * WARP;
// A block's atoms, and as many on each side as can share a small system with one of them.
constexpr uint32_t WINDOW = THREADS + 2 * SMALL_SYSTEM;

// The distance to the image that is nearest along z, then y, then x. Swapping p and q changes only
// the signs of what it computes, so a full list is symmetric.
template <typename T> struct NearestImage {
  T per_side[3];
  T vectors[3][3]; // lower triangular

  __device__ __forceinline__ explicit NearestImage(const TurnedLattice &lattice) {
#pragma unroll
    for (int k = 0; k < 3; k++) {
      per_side[k] = static_cast<T>(lattice.per_side[k]);
#pragma unroll
      for (int axis = 0; axis <= k; axis++)
        vectors[k][axis] = static_cast<T>(lattice.vectors[k].at[axis]);
    }
  }

  __device__ __forceinline__ T distance_squared(const T p[3], const T q[3]) const {
    // Adding this rounds to a whole number, several times as fast as rint.
    constexpr auto ROUNDER = static_cast<T>(uint64_t{3} << (DIGITS<T> - 2));
    T apart[3] = {p[0] - q[0], p[1] - q[1], p[2] - q[2]};
#pragma unroll
    for (int k = 2; k >= 0; k--) {
      const T images = fma(apart[k], per_side[k], ROUNDER) - ROUNDER;
#pragma unroll
      for (int axis = 0; axis <= k; axis++)
        apart[axis] = fma(-images, vectors[k][axis], apart[axis]);
    }
    return fma(apart[2], apart[2], fma(apart[1], apart[1], apart[0] * apart[0]));
  }
};

// What a lane has found.
struct Row {
  RowSpace space;
  uint32_t first_atom;
  uint32_t words;
  unsigned bits[SMALL_SYSTEM / WARP]; // for the atoms from the first
};

// A bit for each of the `count` atoms at `others` that is near `own`. There are at most 32.
template <typename T>
__device__ __forceinline__ unsigned find_near(const PlacedAtom<T> &own, const PlacedAtom<T> *others,
                                              int count, const NearestImage<T> &nearest,
                                              T cutoff_squared) {
  unsigned bits = 0;
#pragma unroll 8
  for (int k = count - 1; k >= 0; k--) {
    const PlacedAtom<T> other = others[k];
    bits = 2 * bits + (nearest.distance_squared(other.at, own.at) < cutoff_squared ? 1 : 0);
  }
  return bits;
}

// Which of the 32 atoms from `first` the row of `atom` may hold.
__device__ __forceinline__ unsigned allowed_in_row(uint32_t atom, uint32_t first, bool half) {
  if (atom < first)
    return ALL_LANES;
  if (atom - first >= WARP)
    return half ? 0 : ALL_LANES;
  const unsigned own = 1U << (atom - first);
  return half ? ~(own | (own - 1)) : ~own;
}

// The whole warp calls this.
__device__ __forceinline__ void write_row(const wm_pairs_args &args, const Row &row) {
  const RowSpace space = row.space;
  const uint32_t words = row.words;
  uint32_t *const neighbors = args.neighbors + space.next;
  const uint32_t own_first = row.first_atom + lane_id();
  uint32_t count = 0;
#pragma unroll 4
  for (uint32_t word = 0; word < words; word++) {
    const unsigned bits = row.bits[word];
    const uint32_t rank = count + __popc(bits & lanes_below());
    if (lane_in(bits) && rank < space.room)
      store_entry(neighbors + rank, own_first + word * WARP);
    count += __popc(bits);
  }
}

template <typename T>
__global__ void __launch_bounds__(THREADS) pairs_small(wm_pairs_args args, Bins<T> bins) {
  __shared__ PlacedAtom<T> window[WINDOW];
  __shared__ Row rows[THREADS];
  if (!begin_step(args))
    return;
  const auto last_atom = static_cast<uint32_t>(args.n - 1);
  const uint32_t atom = blockIdx.x * THREADS + threadIdx.x;
  const uint32_t system = args.systems > 1 ? bins.systems_as_given[min(atom, last_atom)] : 0;
  const uint32_t window_start = max(blockIdx.x * THREADS, SMALL_SYSTEM) - SMALL_SYSTEM;
#pragma unroll
  for (uint32_t i = threadIdx.x; i < WINDOW; i += THREADS)
    window[i] = bins.given_atoms[min(window_start + i, last_atom)];
  const Grid<T> &grid = bins.grids[system];
  const NearestImage<T> nearest(grid.lattice);
  const auto cutoff_squared = static_cast<T>(args.cutoff * args.cutoff);
  const bool is_wanted = grid.is_small && atom >= grid.first_atom && atom < grid.end_atom;
  const uint32_t end = is_wanted ? grid.end_atom : 0;
  const uint32_t first_atom = grid.first_atom;
  const uint64_t start = is_wanted ? row_start(args, atom) : 0;
  __syncthreads();

  const PlacedAtom<T> own = window[atom - window_start];
  Row &row = rows[threadIdx.x];
  uint32_t words = 0;
  uint32_t count = 0;
  for (uint32_t first = first_atom; first < end; first += WARP) {
    const int others = min(static_cast<int>(end - first), WARP);
    const unsigned bits =
        find_near(own, window + (first - window_start), others, nearest, cutoff_squared) &
        allowed_in_row(atom, first, args.half);
    row.bits[words++] = bits;
    count += __popc(bits);
  }
  if (is_wanted)
    args.counts[atom] = count;
  if (args.capacity == 0)
    return;
  row.space = space_after(args, start, 0);
  row.first_atom = first_atom;
  row.words = words;
  __syncwarp();
#pragma unroll 2
  for (int lane = 0; lane < WARP; lane++)
    write_row(args, rows[warp_id() * WARP + lane]);
}

} // namespace

template <typename T>
void search_small_systems(const wm_pairs_args &args, Bins<T> bins, cudaStream_t stream) {
  // It is not chained, since blocks that start early crowd onto the multiprocessors that are free.
  launch({grid_for(args.n, THREADS), THREADS, 0, stream}, pairs_small<T>, args, bins);
}

template void search_small_systems(const wm_pairs_args &, Bins<float>, cudaStream_t);
template void search_small_systems(const wm_pairs_args &, Bins<double>, cudaStream_t);

} // namespace wm
