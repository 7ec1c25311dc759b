// Sorts the atoms by cell with a counting sort, and totals the counts after a search.
//
// Atoms take their rank in a slot from an atomic counter, so that rank varies from run to run. It
// only serves to list each slot's members; an atom's final place is the number of members with a
// lower index. That is quadratic in a slot's atoms, but so are the pairs among them.
//
// Shuffled atoms make it bound by scattered accesses to L2. Its five steps share one launch, since
// a call that is skipped pays for each launch. Blocks take the steps' tasks in order, and start one
// only when the steps before it have finished. So a block waits only for blocks that are running.
#include <algorithm>

#include "kernels/common/finished.cuh"
#include "kernels/pairs/prefix.cuh"

namespace wm {
namespace {

constexpr int THREADS = pairs_tuning::THREADS;

// One of the equal parts of a loop that blocks share.
struct Share {
  uint32_t number;
  uint32_t count;
  __device__ __forceinline__ uint32_t first() const { return number * THREADS + threadIdx.x; }
  __device__ __forceinline__ uint32_t stride() const { return count * THREADS; }
};

// The last system that starts at or before the atom.
__device__ __forceinline__ uint32_t system_of(const wm_pairs_args &args, uint32_t atom) {
  uint32_t low = 0;
  auto high = static_cast<uint32_t>(args.systems);
  while (high - low > 1) {
    const uint32_t middle = (low + high) / 2;
    if (args.system_offsets[middle] <= atom)
      low = middle;
    else
      high = middle;
  }
  return low;
}

template <typename T>
__global__ void __launch_bounds__(THREADS)
    pairs_prepare(wm_pairs_args args, Bins<T> bins, bool allows_small) {
  if (!begin_call(args))
    return;
  const Share share = {blockIdx.x, gridDim.x};
  if (share.first() == 0) {
    *args.result = {};
    *bins.progress = {};
    *bins.tasks_taken = 0;
  }
  // A grid takes long to make, so adjacent systems go to different multiprocessors.
  for (uint32_t system = threadIdx.x * gridDim.x + blockIdx.x; system < args.systems;
       system += share.stride())
    bins.grids[system] = grid_of<T>(args, system, allows_small);
  for (uint32_t slot = share.first(); slot <= bins.slots; slot += share.stride())
    bins.starts[slot] = 0;
}

template <typename T>
__device__ __forceinline__ uint32_t slot_of_atom(const Grid<T> &grid, const PlacedAtom<T> &atom) {
  return grid.first_slot + grid.slot_of(grid.home_cell(0, atom.at[0]),
                                        grid.home_cell(1, atom.at[1]),
                                        grid.home_cell(2, atom.at[2]));
}

// Wraps one atom into its brick, or returns the fault that keeps it out of every pair.
template <typename T>
__device__ __forceinline__ uint32_t wrap_atom(const wm_pairs_args &args, const Bins<T> &bins,
                                              const Grid<T> &grid, const Vector &given,
                                              PlacedAtom<T> &atom) {
  if (grid.fault)
    return grid.fault;
  if (atom.index < grid.first_atom || atom.index >= grid.end_atom)
    return WM_FAULT_RANGE;
  if (!is_finite(given))
    return WM_FAULT_NONFINITE;
  const Wrapped wrapped = wrap(grid.lattice, given);
  if (largest_part(given) > MAX_EXTENT<T> * args.cutoff || largest_part(wrapped.wraps) > MOST_WRAPS)
    return WM_FAULT_RANGE;
#pragma unroll
  for (int k = 0; k < 3; k++)
    atom.at[k] = grid.snapped(k, wrapped.position.at[k]);
  if (args.shifts)
    bins.given_wraps[atom.index] = shift_from(wrapped.wraps);
  return 0;
}

template <typename T>
__device__ __forceinline__ void place_atoms(const wm_pairs_args &args, const Bins<T> &bins,
                                            Share share) {
  uint32_t faults = 0;
  bool has_atoms = false;
  for (uint32_t index = share.first(); index < args.n; index += share.stride()) {
    const Vector given =
        load_vector(static_cast<const T *>(args.positions) + uint64_t{index} * args.stride);
    const uint32_t system = system_of(args, index);
    const Grid<T> &grid = bins.grids[system];
    PlacedAtom<T> atom = {{NOT_A_NUMBER<T>, 0, 0}, index};
    const uint32_t fault = wrap_atom(args, bins, grid, given, atom);
    Arrival arrival = {Arrival::NO_SLOT, 0};
    if (fault) {
      args.counts[index] = 0;
      faults |= fault;
    } else if (!grid.is_small) {
      arrival.slot = slot_of_atom(grid, atom);
      arrival.rank = atomicAdd(bins.starts + arrival.slot, 1U);
      has_atoms = true;
    }
    bins.given_atoms[index] = atom;
    bins.arrivals[index] = arrival;
    if (args.systems > 1)
      bins.systems_as_given[index] = system;
    for (int k = 0; args.built_positions && k < 3; k++)
      static_cast<T *>(args.built_positions)[uint64_t{index} * 3 + k] = static_cast<T>(given.at[k]);
  }
  for (uint32_t system = share.first(); system < args.systems; system += share.stride())
    faults |= bins.grids[system].fault;
  if (faults)
    atomicOr(&args.result->status, faults);
  if (__syncthreads_or(has_atoms) && threadIdx.x == 0)
    atomicExch(&bins.progress->has_atoms, 1U);
}

template <typename T>
__device__ __forceinline__ void list_arrivals(const wm_pairs_args &args, const Bins<T> &bins,
                                              Share share) {
  for (uint32_t index = share.first(); index < args.n; index += share.stride()) {
    const Arrival arrival = bins.arrivals[index];
    if (arrival.slot != Arrival::NO_SLOT)
      bins.members[bins.starts[arrival.slot] + arrival.rank] = index;
  }
}

template <typename T>
__device__ __forceinline__ void settle_atoms(const wm_pairs_args &args, const Bins<T> &bins,
                                             Share share) {
  const uint32_t binned = bins.starts[bins.slots];
  for (uint32_t from = share.first(); from < binned; from += share.stride()) {
    const uint32_t index = bins.members[from];
    const PlacedAtom<T> atom = bins.given_atoms[index];
    const wm_shift wraps = args.shifts ? bins.given_wraps[index] : wm_shift{};
    const uint32_t system = args.systems > 1 ? bins.systems_as_given[index] : 0;
    const uint32_t slot = slot_of_atom(bins.grids[system], atom);
    const uint32_t first = bins.starts[slot];
    const uint32_t end = bins.starts[slot + 1];
    uint32_t place = first;
    for (uint32_t member = first; member < end; member++)
      place += bins.members[member] < index ? 1 : 0;
    bins.atoms[place] = atom;
    if (args.shifts)
      bins.wraps[place] = wraps;
    if (args.systems > 1)
      bins.systems[place] = system;
  }
}

enum Step { PLACE, SUM_SLOTS, SCAN_SLOTS, LIST, SETTLE, STEPS };

// Returns the next task once it can start. Each step has one for each block, unless no atom is in a
// slot, as in a batch of small systems. Then each block takes one task past the first step, and
// ends.
__device__ __forceinline__ uint32_t take_task(uint32_t *taken, const Progress &progress) {
  const uint32_t task = atomicAdd(taken, 1U);
  const uint32_t step = task / gridDim.x;
  if (step == PLACE || step >= STEPS)
    return task;
  await_finished(&progress.finished, step * gridDim.x);
  return step > SUM_SLOTS || progress.has_atoms ? task : STEPS * gridDim.x;
}

template <typename T>
__global__ void __launch_bounds__(THREADS, pairs_tuning::RESIDENT_BLOCKS)
    pairs_bin(wm_pairs_args args, Bins<T> bins, Chunks chunks) {
  __shared__ uint32_t task;
  if (!begin_step(args))
    return;
  for (;;) {
    if (threadIdx.x == 0)
      task = take_task(bins.tasks_taken, *bins.progress);
    __syncthreads();
    const Share share = {task % gridDim.x, gridDim.x};
    const uint32_t step = task / gridDim.x;
    if (step >= STEPS)
      return;
    if (step == PLACE)
      place_atoms(args, bins, share);
    else if (step == SUM_SLOTS)
      sum_chunk(chunks, share.number, bins.starts, bins.chunk_sums);
    else if (step == SCAN_SLOTS)
      scan_chunk(chunks, share.number, bins.starts, bins.chunk_sums, bins.starts);
    else if (step == LIST)
      list_arrivals(args, bins, share);
    else
      settle_atoms(args, bins, share);
    __syncthreads();
    if (threadIdx.x == 0)
      add_finished(&bins.progress->finished, 1);
  }
}

__global__ void __launch_bounds__(THREADS)
    pairs_total(wm_pairs_args args, Chunks chunks, uint64_t *chunk_sums) {
  if (!begin_step(args))
    return;
  const SumAndLargest chunk = sum_chunk(chunks, blockIdx.x, args.counts, chunk_sums);
  if (threadIdx.x != 0)
    return;
  // The block that adds last sees the whole list's length.
  const uint64_t so_far =
      chunk.sum + atomicAdd(reinterpret_cast<unsigned long long *>(&args.result->entries),
                            static_cast<unsigned long long>(chunk.sum));
  atomicMax(&args.result->longest_row, static_cast<uint32_t>(chunk.largest));
  if ((args.layout == WM_PAIRS_LIST ? so_far : chunk.largest) > args.capacity)
    atomicOr(&args.result->status, static_cast<uint32_t>(WM_FAULT_FULL));
}

__global__ void __launch_bounds__(THREADS)
    pairs_offsets(wm_pairs_args args, Chunks chunks, const uint64_t *chunk_sums) {
  if (begin_step(args))
    scan_chunk(chunks, blockIdx.x, args.counts, chunk_sums, args.offsets);
}

Launch in_blocks(unsigned blocks, Queue queue) {
  return {blocks, THREADS, 0, queue.stream, queue.chained};
}

} // namespace

template <typename T>
void sort_into_cells(const wm_pairs_args &args, Bins<T> bins, bool allows_small, Queue queue) {
  const Range range("bin");
  const unsigned blocks =
      std::min(resident_blocks(args.n + args.systems), pairs_tuning::MOST_CHUNKS);
  // The first kernel needs so many registers that more blocks would not run at once.
  const unsigned few = std::min<unsigned>(blocks, current_card().multiprocessors);
  launch(in_blocks(few, queue), pairs_prepare<T>, args, bins, allows_small);
  launch(in_blocks(blocks, queue), pairs_bin<T>, args, bins, Chunks(bins.slots, blocks));
}

template void sort_into_cells(const wm_pairs_args &, Bins<float>, bool, Queue);
template void sort_into_cells(const wm_pairs_args &, Bins<double>, bool, Queue);

void total_counts(const wm_pairs_args &args, uint64_t *chunk_sums, Queue queue) {
  const Chunks chunks(args.n, std::min(resident_blocks(args.n), pairs_tuning::MOST_CHUNKS));
  launch(in_blocks(chunks.blocks(), queue), pairs_total, args, chunks, chunk_sums);
  if (args.layout == WM_PAIRS_LIST)
    launch(in_blocks(chunks.blocks(), queue), pairs_offsets, args, chunks, chunk_sums);
}

} // namespace wm
