// The plain cell list: a warp takes one atom, walks the rows of cells around it, and tests 32
// atoms at a time. A ballot gives each neighbour its place in the row.
//
// Every atom finds its own rows and loads its own candidates, and a run seldom fills the last of
// its warps, so instructions bound it. Only one warp writes a row.
#include "kernels/pairs/runs.cuh"

namespace wm {
namespace {

constexpr int WARPS = 4;

// A whole warp calls this. Each lane that is `wanted` gets the sorted atom at `place`, in the image
// of lane `owner`'s run.
template <typename T>
__device__ __forceinline__ Candidate<T> load_candidate(const Grid<T> &grid, const Bins<T> &bins,
                                                       const Run<T> &run, int owner, uint32_t place,
                                                       bool wanted) {
  PlacedAtom<T> atom = {};
  if (wanted)
    atom = bins.atoms[place];
  const Translation<T> by = warp_broadcast(run.translation, owner);
  const uint32_t own_counts = warp_broadcast(run.own_counts, owner);
  if (grid.hashed)
    wanted = is_in_cells(grid, atom, warp_broadcast(run.cells, owner)) && wanted;
  return wanted ? image_of(atom, by, own_counts) : Candidate<T>::none();
}

// Returns the atom's count.
template <typename T>
__device__ __forceinline__ uint32_t search_around(const wm_pairs_args &args, const Bins<T> &bins,
                                                  uint32_t own_place, const PlacedAtom<T> &atom) {
  const Grid<T> &grid = bins.grids[args.systems > 1 ? bins.systems[own_place] : 0];
  const auto cutoff_squared = static_cast<T>(args.cutoff * args.cutoff);
  const RowSpace space = space_after(args, row_start(args, atom.index), 0);
  const Region<T> point = {{atom.at[0], atom.at[1], atom.at[2]},
                           {atom.at[0], atom.at[1], atom.at[2]}};
  uint32_t count = 0;
  for_each_run(grid, bins.starts, point, args.half, [&](const Run<T> &run) {
    for (unsigned owners = __ballot_sync(ALL_LANES, run.length > 0); owners; owners &= owners - 1) {
      const int owner = __ffs(static_cast<int>(owners)) - 1;
      const uint32_t first = warp_broadcast(run.first, owner);
      const uint32_t length = warp_broadcast(run.length, owner);
      const wm_shift shift = args.shifts ? warp_broadcast(run.shift, owner) : wm_shift{};
      for (uint32_t done = 0; done < length; done += WARP) {
        const uint32_t place = first + done + lane_id();
        const Candidate<T> other =
            load_candidate(grid, bins, run, owner, place, place < first + length);
        const bool is_pair = distance_squared(other.at, atom.at) < cutoff_squared &&
                             other.belongs_in_row(atom.index, args.half);
        const unsigned pairs = __ballot_sync(ALL_LANES, is_pair);
        const uint32_t rank = count + __popc(pairs & lanes_below());
        if (is_pair && rank < space.room) {
          args.neighbors[space.next + rank] = other.index();
          if (args.shifts)
            args.shifts[space.next + rank] = shift - bins.wraps[place] + bins.wraps[own_place];
        }
        count += __popc(pairs);
      }
    }
  });
  return count;
}

template <typename T>
__global__ void __launch_bounds__(WARPS *WARP) pairs_classic(wm_pairs_args args, Bins<T> bins) {
  if (!begin_step(args))
    return;
  const uint32_t binned = bins.starts[bins.slots];
  for (uint32_t place = blockIdx.x * WARPS + warp_id(); place < binned;
       place += gridDim.x * WARPS) {
    const PlacedAtom<T> atom = bins.atoms[place];
    const uint32_t count = search_around(args, bins, place, atom);
    if (lane_id() == 0)
      args.counts[atom.index] = count;
  }
}

template <typename T> void search(const wm_pairs_args &args, Bins<T> bins, cudaStream_t stream) {
  launch({search_blocks(args.n, WARPS, args.only_if), WARPS * WARP, 0, stream}, pairs_classic<T>,
         args, bins);
}

wm_status run(const wm_pairs_args &args, wm_workspace workspace, cudaStream_t stream) {
  return find_pairs(args, workspace, {stream, false}, false,
                    [=](const wm_pairs_args &pass, auto bins) { search(pass, bins, stream); });
}

} // namespace

const Algorithm<wm_pairs_args> PAIRS_CLASSIC = {pairs_workspace_bytes, run};

} // namespace wm
