// A cell list in which a few adjacent atoms share one search.
//
// A block is one warp, and takes eight sorted atoms. Those that lie together in a row of cells form
// a group. The runs around the group's bounding box are laid end to end, so that every lane loads
// an atom. Those within the cutoff of the box are piled up in shared memory, and batch.cuh tests
// them. Small systems go to small.cu instead.
//
// Instructions bound it, until shifts make the output four times as large; then its stores do.
// Warps share nothing, and only one writes a row. Its order follows from the sorted order, which is
// the same on every run.
#include "kernels/pairs/batch.cuh"

namespace wm {
namespace {

// The blocks that the compiler must leave registers for. Some older cards hold at most 16.
template <typename T, bool SHIFTS> __host__ __device__ constexpr int resident_warps() {
  constexpr int MOST = WM_ARCH == 800 || WM_ARCH >= 890 ? 24 : 16;
  constexpr int IN_F32 = SHIFTS ? pairs_tuning::WARPS_WITH_SHIFTS : pairs_tuning::WARPS;
  constexpr int WANTED = IN_F32 * sizeof(float) / sizeof(T);
  return WANTED < MOST ? WANTED : MOST;
}

// What the lanes that load a run's atoms need of it. An item is an atom of the runs, end to end.
template <typename T> struct alignas(16) RunHead {
  Translation<T> translation;
  uint32_t code; // twice the place of item 0, which may be negative, plus the run's own_counts
};

// The runs that are being gathered, without the empty ones.
template <typename T, bool SHIFTS> struct RunTable {
  RunHead<T> heads[WARP];
  Cells cells[WARP]; // only in a hashed grid
  wm_shift shifts[SHIFTS ? WARP : 1];
};

__device__ __forceinline__ unsigned warp_or(unsigned bits) {
#if WM_ARCH >= 800
  return __reduce_or_sync(ALL_LANES, bits);
#else
  return warp_reduce(bits, [](unsigned a, unsigned b) { return a | b; });
#endif
}

// The search of one group. Its methods are called by the whole warp.
template <typename T, bool HALF, bool SHIFTS> struct GroupSearch {
  static constexpr int LOADS = LOADS_IN_FLIGHT<SHIFTS>;
  const Bins<T> &bins;
  const Grid<T> &grid;
  RunTable<T, SHIFTS> &table;
  Rows<T, HALF, SHIFTS> &rows;
  Region<T> box;
  bool hashed;
  uint32_t held = 0; // candidates on the pile

  // An item on its way from memory.
  struct Loaded {
    int run; // in the table
    RunHead<T> head;
    PlacedAtom<T> atom;
    wm_shift wraps;
    bool is_wanted;
  };

  __device__ __forceinline__ void run() {
    for_each_run(grid, bins.starts, box, HALF, [&](const Run<T> &runs) { gather(runs); });
    rows.add_last(held);
  }

  __device__ __forceinline__ void gather(const Run<T> &run) {
    // Each lane's run may be a whole system, so the sum of 32 could pass 32 bits.
    constexpr uint32_t LONGEST_PIECE = 1U << 26;
    for (uint32_t done = 0; __any_sync(ALL_LANES, done < run.length); done += LONGEST_PIECE)
      gather_piece(run, run.first + done, min(run.length - min(done, run.length), LONGEST_PIECE));
  }

  __device__ __forceinline__ void gather_piece(const Run<T> &run, uint32_t first, uint32_t length) {
    const uint32_t end = warp_inclusive_sum(length);
    const uint32_t total = warp_broadcast(end, WARP - 1);
    const uint32_t start = length > 0 ? end - length : UINT32_MAX;
    const int number = __popc(__ballot_sync(ALL_LANES, length > 0) & lanes_below());
    __syncwarp();
    if (length > 0) {
      table.heads[number] = {run.translation, 2 * (first - start) + run.own_counts};
      table.cells[number] = run.cells;
      if (SHIFTS)
        table.shifts[number] = run.shift;
    }
    __syncwarp();

    int last_run = -1; // of the items so far
#pragma unroll 1
    for (uint32_t done = 0; done < total; done += LOADS * WARP) {
      Loaded loaded[LOADS];
#pragma unroll
      for (int i = 0; i < LOADS; i++) {
        // Each run that starts among these items marks the lane that loads its first.
        const uint32_t first_item = done + i * WARP;
        const unsigned marks = warp_or(start - first_item < WARP ? 1U << (start - first_item) : 0);
        loaded[i] =
            load(last_run + __popc(marks << (WARP - 1 - lane_id())), first_item + lane_id(), total);
        last_run += __popc(marks);
      }
      if (hashed) {
#pragma unroll
        for (Loaded &item : loaded)
          item.is_wanted = is_in_cells(grid, item.atom, table.cells[item.run]) && item.is_wanted;
      }
#pragma unroll
      for (const Loaded &item : loaded)
        keep_if_near(item);
      if (held >= BATCH) {
        held -= BATCH;
        rows.template add<HELD_PER_LANE>(held, BATCH);
      }
    }
  }

  __device__ __forceinline__ Loaded load(int run, uint32_t item, uint32_t items) const {
    const RunHead<T> head = table.heads[run];
    const uint32_t place = (head.code + 2 * min(item, items - 1)) / 2;
    return {run, head, bins.atoms[place], SHIFTS ? bins.wraps[place] : wm_shift{}, item < items};
  }

  __device__ __forceinline__ void keep_if_near(const Loaded &item) {
    const Candidate<T> other = image_of(item.atom, item.head.translation, item.head.code % 2);
    const bool is_kept = is_near_box(other) && item.is_wanted;
    const unsigned kept = __ballot_sync(ALL_LANES, is_kept);
    const uint32_t to = held + __popc(kept & lanes_below());
    if (is_kept) {
      rows.pile.candidates[to] = other;
      if (SHIFTS)
        rows.pile.shifts[to] = table.shifts[item.run] - item.wraps;
    }
    held += __popc(kept);
  }

  // Rounding is monotonic, so this is never more than the distance to a member.
  __device__ __forceinline__ bool is_near_box(const Candidate<T> &other) const {
    T nearest[3];
#pragma unroll
    for (int k = 0; k < 3; k++)
      nearest[k] = fmin(fmax(other.at[k], box.low[k]), box.high[k]);
    return distance_squared(other.at, nearest) < rows.cutoff_squared;
  }
};

// Whether two atoms of a system are close enough to gain from one search.
template <typename T>
__device__ __forceinline__ bool lie_together(const Grid<T> &grid, const PlacedAtom<T> &p,
                                             const PlacedAtom<T> &q) {
  return grid.home_cell(1, p.at[1]) == grid.home_cell(1, q.at[1]) &&
         grid.home_cell(2, p.at[2]) == grid.home_cell(2, q.at[2]) &&
         fabs(p.at[0] - q.at[0]) <= pairs_tuning::GROUP_CUTOFFS * grid.reach;
}

// The box of the first GROUP lanes' atoms, for the whole warp.
template <typename T> __device__ __forceinline__ Region<T> bound(const PlacedAtom<T> &atom) {
  Region<T> box = {{atom.at[0], atom.at[1], atom.at[2]}, {atom.at[0], atom.at[1], atom.at[2]}};
#pragma unroll
  for (int bits = GROUP / 2; bits > 0; bits /= 2) {
    const Region<T> other = shuffle_xor(box, bits);
#pragma unroll
    for (int k = 0; k < 3; k++) {
      box.low[k] = fmin(box.low[k], other.low[k]);
      box.high[k] = fmax(box.high[k], other.high[k]);
    }
  }
  return warp_broadcast(box, 0);
}

// Searches for the sorted atoms from `first`, of which there are at most GROUP.
template <typename T, bool HALF, bool SHIFTS>
__device__ __forceinline__ void search_atoms(const wm_pairs_args &args, const Bins<T> &bins,
                                             uint32_t first, uint32_t atoms) {
  __shared__ Pile<T, SHIFTS> pile;
  __shared__ RunTable<T, SHIFTS> table;
  const int lane = lane_id();
  const unsigned holders = (1U << atoms) - 1;
  uint32_t system = 0;
  if (lane_in(holders)) {
    const PlacedAtom<T> atom = bins.atoms[first + lane];
    const wm_shift wraps = SHIFTS ? bins.wraps[first + lane] : wm_shift{};
    if (args.systems > 1)
      system = bins.systems[first + lane];
    pile.atoms[lane] = atom;
    if (SHIFTS)
      pile.wraps[lane] = wraps;
  }
  __syncwarp();

#pragma unroll 1
  for (unsigned left = holders, turn = 0; left; turn++) {
    const int leader = __ffs(static_cast<int>(left)) - 1;
    const uint32_t leader_system = warp_broadcast(system, leader);
    const Grid<T> &grid = bins.grids[leader_system];
    const bool joins = lane_in(left) && system == leader_system &&
                       lie_together(grid, pile.atoms[lane], pile.atoms[leader]);
    Rows<T, HALF, SHIFTS> rows = {args, pile, __ballot_sync(ALL_LANES, joins),
                                  static_cast<T>(args.cutoff * args.cutoff)};
    left &= ~rows.members;
    if (gridDim.y > 1 && turn % 2 != blockIdx.y)
      continue;
    const Region<T> box = bound(pile.atoms[joins ? lane : leader]);
    GroupSearch<T, HALF, SHIFTS>{bins, grid, table, rows, box, grid.hashed}.run();
    if (joins)
      args.counts[pile.atoms[lane].index] = rows.count;
  }
  __syncwarp();
}

template <typename T, bool HALF, bool SHIFTS>
__global__ void __launch_bounds__(WARP, resident_warps<T, SHIFTS>())
    pairs_tuned(wm_pairs_args args, Bins<T> bins) {
  if (!begin_step(args))
    return;
  const uint32_t binned = bins.starts[bins.slots];
  for (uint32_t first = blockIdx.x * GROUP; first < binned; first += gridDim.x * GROUP)
    search_atoms<T, HALF, SHIFTS>(args, bins, first,
                                  min(binned - first, static_cast<uint32_t>(GROUP)));
}

template <typename T>
void search(const wm_pairs_args &args, Bins<T> bins, bool allows_small, cudaStream_t stream) {
  if (allows_small)
    search_small_systems(args, bins, stream);
  const unsigned blocks = search_blocks(args.n, GROUP, args.only_if || allows_small);
  // The few warps that have two groups would take twice as long as the rest. While the card has
  // room, a second warp takes every other group.
  const unsigned room = current_card().multiprocessors * pairs_tuning::WARPS;
  const dim3 grid(blocks, blocks < room ? 2 : 1);
  const auto full = args.shifts ? pairs_tuned<T, false, true> : pairs_tuned<T, false, false>;
  const auto half = args.shifts ? pairs_tuned<T, true, true> : pairs_tuned<T, true, false>;
  launch({grid, WARP, 0, stream, true}, args.half ? half : full, args, bins);
}

wm_status run(const wm_pairs_args &args, wm_workspace workspace, cudaStream_t stream) {
  // Only the device knows each system's size, so their mean decides whether to look for small ones.
  const bool allows_small =
      !args.shifts && args.n > 0 && args.n <= args.systems * pairs_tuning::SMALL_SYSTEM;
  return find_pairs(
      args, workspace, {stream, true}, allows_small,
      [=](const wm_pairs_args &pass, auto bins) { search(pass, bins, allows_small, stream); });
}

} // namespace

const Algorithm<wm_pairs_args> PAIRS_TUNED = {pairs_workspace_bytes, run};

} // namespace wm
