// What the two pair searches share: the atoms sorted by cell, and the steps before and after.
#pragma once

#include "kernels/common/algorithm.cuh"
#include "kernels/common/real_types.cuh"
#include "kernels/pairs/grid.cuh"

namespace wm {

// Their arguments have a stride and a number of systems that are not zero.
extern const Algorithm<wm_pairs_args> PAIRS_CLASSIC, PAIRS_TUNED;

// In the turned frame, and inside the brick.
template <typename T> struct alignas(16) PlacedAtom {
  T at[3];
  uint32_t index; // the caller's
};

// The slot of an atom's cell, and when it arrived there.
struct alignas(8) Arrival {
  static constexpr uint32_t NO_SLOT = UINT32_MAX;
  uint32_t slot;
  uint32_t rank;
};

// How far the blocks that bin the atoms have come.
struct Progress {
  uint32_t finished;  // tasks
  uint32_t has_atoms; // whether any atom is in a slot
};

// The workspace.
template <typename T> struct Bins {
  uint32_t slots;
  Grid<T> *grids;
  Progress *progress;
  uint32_t *tasks_taken; // apart from that, since waiting blocks keep reading its line
  uint32_t *starts;      // of each slot's sorted atoms; the one after the last slot is their number
  uint64_t *chunk_sums;
  // In the caller's order:
  Arrival *arrivals;
  PlacedAtom<T> *given_atoms;
  wm_shift *given_wraps;
  uint32_t *systems_as_given; // only in a batch
  // By slot:
  uint32_t *members; // in order of arrival
  PlacedAtom<T> *atoms;
  wm_shift *wraps;   // only if shifts are wanted
  uint32_t *systems; // only in a batch

  Bins(Carver &carver, uint64_t n, uint64_t system_count)
      : slots(slots_for(n, system_count)), grids(carver.take<Grid<T>>(system_count)),
        progress(carver.take<Progress>(1)), tasks_taken(carver.take<uint32_t>(1)),
        starts(carver.take<uint32_t>(uint64_t{slots} + 1)),
        chunk_sums(carver.take<uint64_t>(pairs_tuning::MOST_CHUNKS)),
        arrivals(carver.take<Arrival>(n)), given_atoms(carver.take<PlacedAtom<T>>(n)),
        given_wraps(carver.take<wm_shift>(n)),
        systems_as_given(carver.take<uint32_t>(system_count > 1 ? n : 0)),
        members(carver.take<uint32_t>(n)), atoms(carver.take<PlacedAtom<T>>(n)),
        wraps(carver.take<wm_shift>(n)), systems(carver.take<uint32_t>(system_count > 1 ? n : 0)) {}
};

// Every kernel of a call starts with one of these two, and returns at once if it is false.
__device__ __forceinline__ bool begin_call(const wm_pairs_args &args) {
  await_previous();
  return !args.only_if || *args.only_if != 0;
}

// The call's first kernel has waited for the flag, so one that is skipped need wait for nothing.
__device__ __forceinline__ bool begin_step(const wm_pairs_args &args) {
  if (args.only_if && *args.only_if == 0)
    return false;
  await_previous();
  return true;
}

// Where a call's kernels go.
struct Queue {
  cudaStream_t stream;
  bool chained;
};

// With `allows_small`, it leaves small systems to search_small_systems.
template <typename T>
void sort_into_cells(const wm_pairs_args &args, Bins<T> bins, bool allows_small, Queue queue);
template <typename T>
void search_small_systems(const wm_pairs_args &args, Bins<T> bins, cudaStream_t stream);
// Turns `counts` into `result` and, for a list, `offsets`.
void total_counts(const wm_pairs_args &args, uint64_t *chunk_sums, Queue queue);

// For a kernel whose threads loop over items: no more blocks than run at once.
inline unsigned resident_blocks(uint64_t items) {
  const unsigned all = grid_for(items, pairs_tuning::THREADS);
  const unsigned resident = current_card().multiprocessors * pairs_tuning::RESIDENT_BLOCKS;
  return all < resident ? all : resident;
}

// A search that may have nothing to do has few blocks, which loop, since an idle block takes time.
inline unsigned search_blocks(uint64_t atoms, uint64_t atoms_per_block, bool may_be_idle) {
  const unsigned all = grid_for(atoms, atoms_per_block);
  const unsigned few = current_card().multiprocessors * pairs_tuning::WARPS;
  return may_be_idle && few < all ? few : all;
}

inline size_t pairs_workspace_bytes(const wm_pairs_args &largest) {
  return real_layout_bytes<Bins>(largest.type, largest.n, largest.systems);
}

// A whole call. `search(args, bins)` launches a kernel that writes every binned atom's count, and
// as much of its row as there is room for. A list is searched twice, first with no room.
template <typename Search>
wm_status find_pairs(const wm_pairs_args &args, wm_workspace workspace, Queue queue,
                     bool allows_small, Search search) {
  return with_real_type(args.type, [&](auto real) {
    Carver carver(workspace);
    const Bins<decltype(real)> bins(carver, args.n, args.systems);
    if (!carver.fits())
      return WM_ERROR_WORKSPACE;
    sort_into_cells(args, bins, allows_small, queue);
    wm_pairs_args first = args;
    if (args.layout == WM_PAIRS_LIST) {
      first.layout = WM_PAIRS_MATRIX;
      first.capacity = 0;
      first.shifts = nullptr;
    }
    const Range range("search");
    search(first, bins);
    total_counts(args, bins.chunk_sums, queue);
    if (args.layout == WM_PAIRS_LIST && args.capacity > 0)
      search(args, bins);
    return launch_status();
  });
}

} // namespace wm
