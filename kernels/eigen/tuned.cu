// Multisection. One pass counts at a grid point for every thread that the card needs to be busy,
// which stands for the first 15 levels of bisection. The counts come from sturm.cuh. Bound by
// arithmetic once there are thousands of eigenvalues, and before that by the n steps of a count. No
// block waits. One of two kernels finds the remaining bits:
//
// - If they are few, each eigenvalue gets up to 32 lanes, which try that many points of its
//   interval in each pass. Eigenvalues that share an interval try the same points and take the
//   first whose count is high enough, so they come out ascending even where rounding makes counts
//   non-monotone.
// - Otherwise interpolate.cuh uses the determinant too, and so needs fewer passes.
//
// A batch has enough eigenvalues to fill the card by itself, so each gets one thread and plain
// bisection, which needs nothing from the other threads.
#include <algorithm>
#include <cmath>

#include "kernels/common/tuning.cuh"
#include "kernels/eigen/interpolate.cuh"

namespace wm {
namespace {

using namespace eigen_tuning;

// The matrices that are worked on together. A few are solved one after another.
uint64_t solved_together(uint64_t batch) { return batch < FEWEST_BATCHED ? 1 : batch; }

// The blocks that `interpolate` needs, in whole waves.
unsigned interpolating_blocks(uint64_t selected, unsigned wave) {
  return grid_for(selected, static_cast<uint64_t>(wave) * MOST_ENCLOSURES) * wave;
}

template <typename T> struct Layout {
  Spectrum<T> *spectrum;        // of each matrix
  uint32_t *counts;             // at each grid point
  Determinant<T> *determinants; // likewise
  T *highest;                   // of the values that each block found
  Row<T> *rows;
  Layout(Carver &carver, uint64_t n, uint64_t matrices)
      : spectrum(carver.take<Spectrum<T>>(matrices)),
        counts(carver.take<uint32_t>(MAX_GRID_BLOCKS * THREADS)),
        determinants(carver.take<Determinant<T>>(MAX_GRID_BLOCKS * THREADS)),
        highest(carver.take<T>(n / MOST_ENCLOSURES + MAX_GRID_BLOCKS + 1)),
        rows(carver.take<Row<T>>(matrices * n)) {}
};

// A block for each matrix.
template <typename T, int BLOCK>
__global__ void __launch_bounds__(BLOCK) scale_matrix(wm_eigen_args first, Layout<T> state) {
  const Spectrum<T> spectrum =
      prepare<BLOCK>(matrix_of<T>(first, blockIdx.x), state.rows + blockIdx.x * first.n);
  if (threadIdx.x == 0)
    state.spectrum[blockIdx.x] = spectrum;
}

// The part of the Gershgorin interval to search.
template <typename T>
__device__ Interval<T> searched(const wm_eigen_args &args, const Spectrum<T> &spectrum) {
  Interval<T> range = spectrum.whole;
  if (args.select == WM_EIGEN_BY_VALUE) {
    range.low = fmin(fmax(scaled_limit<T>(args.low, spectrum.exponent), spectrum.whole.low),
                     spectrum.whole.high);
    range.high = fmin(fmax(scaled_limit<T>(args.high, spectrum.exponent), spectrum.whole.low),
                      spectrum.whole.high);
  }
  return range;
}

// The first and last points count at the limits of the selection. They count a little above them,
// past what sturm.cuh can move an eigenvalue, so that one exactly at a limit is below it.
template <typename T, bool KEEPS_DETERMINANTS>
__global__ void __launch_bounds__(THREADS, 1) count_at_grid(wm_eigen_args args, Layout<T> state) {
  const Spectrum<T> spectrum = *state.spectrum;
  if (spectrum.status)
    return;
  const auto n = static_cast<uint32_t>(args.n);
  const uint32_t point = blockIdx.x * THREADS + threadIdx.x, parts = gridDim.x * THREADS - 1;
  const Interval<T> range = searched(args, spectrum);
  const bool is_limit = point == 0 || point == parts;
  const T x = point_at(range.low, range.high, point, parts) +
              (is_limit ? 2 * Real<T>::EPS * spectrum.norm : 0);
  const Sample<T> sample = SturmCounter<T, THREADS>(state.rows, n, spectrum.norm).sample(x, true);
  if constexpr (KEEPS_DETERMINANTS)
    state.determinants[point] = sample.determinant;
  uint32_t count = sample.count;
  if (is_limit) {
    const T limit = args.select == WM_EIGEN_BY_VALUE
                        ? scaled_limit<T>(point ? args.high : args.low, spectrum.exponent)
                    : point ? T(INFINITY)
                            : -T(INFINITY);
    count = spectrum.count_up_to(limit, count);
  }
  state.counts[point] = count;
}

// Bisection needs only the counts at the two ends to be in order.
template <typename T>
__device__ Interval<T> grid_cell(const uint32_t *counts, uint32_t parts, Interval<T> range,
                                 uint32_t index) {
  uint32_t low = 0, high = parts;
  while (high - low > 1) {
    const uint32_t middle = (low + high) / 2;
    (counts[middle] > index ? high : low) = middle;
  }
  return {point_at(range.low, range.high, low, parts), point_at(range.low, range.high, high, parts),
          index, index + 1};
}

// Sets the selected indices from the counts at the grid's two ends.
template <typename T>
__device__ void select_by_grid(const wm_eigen_args &args, const Layout<T> &state,
                               uint32_t grid_points, Spectrum<T> &spectrum) {
  if (!spectrum.status) {
    spectrum.whole.first = state.counts[0];
    spectrum.whole.last = state.counts[grid_points - 1];
  }
  spectrum.select(args, blockIdx.x == 0);
}

template <typename T>
__global__ void __launch_bounds__(THREADS, 1)
    multisect(wm_eigen_args args, Layout<T> state, uint32_t grid_points) {
  Spectrum<T> spectrum = *state.spectrum;
  const Interval<T> range = searched(args, spectrum);
  select_by_grid(args, state, grid_points, spectrum);

  // As many lanes for each eigenvalue as keep the threads near the grid's number.
  const uint32_t selected = spectrum.end - spectrum.begin;
  const uint32_t warps = grid_points / WARP;
  const uint32_t lanes =
      WARP / min(max((selected + warps - 1) / warps, 1U), static_cast<uint32_t>(WARP));
  const uint32_t per_warp = WARP / lanes;
  const uint32_t group = lane_id() / lanes, member = lane_id() % lanes;
  const uint32_t rank = (warp_id() * gridDim.x + blockIdx.x) * per_warp + group,
                 index = spectrum.begin + rank;
  const bool employed = group < per_warp && rank < selected;
  Interval<T> own{};
  if (employed)
    own = grid_cell(state.counts, grid_points - 1, range, index);

  const SturmCounter<T, THREADS> counter(state.rows, static_cast<uint32_t>(args.n), spectrum.norm);
  // An interval may end as wide as one that interpolation leaves. Rounding its ends can add two
  // units in the last place, which must not cost a pass, so this width is kept without rounding.
  const T final_width = Enclosure<T>::CONFIRMING_WIDTH * Real<T>::EPS * spectrum.norm;
  T exact_width = (range.high - range.low) / static_cast<T>(grid_points - 1);
  for (int pass = 0; pass < Real<T>::DIGITS; pass++) {
    const bool active =
        employed && !spectrum.converged(own.low, own.high) && exact_width > final_width;
    exact_width /= static_cast<T>(lanes + 1);
    if (!__syncthreads_or(active))
      break;
    const uint32_t count =
        counter.below(point_at(own.low, own.high, member + 1, lanes + 1), active);
    const unsigned above = __ballot_sync(ALL_LANES, count > index) >> (group * lanes);
    const uint32_t cell = min(static_cast<uint32_t>(__ffs(static_cast<int>(above)) - 1), lanes);
    if (active)
      own = {point_at(own.low, own.high, cell, lanes + 1),
             point_at(own.low, own.high, cell + 1, lanes + 1), own.first, own.last};
  }
  if (employed && member == 0)
    static_cast<T *>(args.eigenvalues)[rank] = spectrum.unscaled(own.middle());
}

// The selected eigenvalues that a block of `interpolate` finds, one for each of its first threads.
struct Share {
  uint32_t rank; // of the first, among those selected
  uint32_t count;
  __device__ explicit Share(uint32_t selected) {
    const auto each = static_cast<uint32_t>(ceil_div(selected, gridDim.x));
    rank = min(blockIdx.x * each, selected);
    count = min(each, selected - rank);
  }
};

template <typename T>
__global__ void __launch_bounds__(THREADS, 1)
    interpolate(wm_eigen_args args, Layout<T> state, uint32_t grid_points) {
  Spectrum<T> spectrum = *state.spectrum;
  const Interval<T> range = searched(args, spectrum);
  select_by_grid(args, state, grid_points, spectrum);
  const Share share(spectrum.end - spectrum.begin);
  if (share.count == 0)
    return;

  const auto n = static_cast<uint32_t>(args.n);
  const uint32_t first = spectrum.begin + share.rank;
  const uint32_t parts = grid_points - 1;
  Enclosure<T> own{};
  if (threadIdx.x < share.count)
    own.narrow(first + threadIdx.x, parts, [&](uint32_t point) {
      return Sample<T>{point_at(range.low, range.high, point, parts), state.determinants[point],
                       state.counts[point]};
    });
  close_in(SturmCounter<T, THREADS>(state.rows, n, spectrum.norm), spectrum, n, first, share.count,
           own);

  const T value = spectrum.unscaled(own.middle());
  if (threadIdx.x < share.count)
    static_cast<T *>(args.eigenvalues)[share.rank + threadIdx.x] = value;
  if (threadIdx.x + 1 == share.count)
    state.highest[blockIdx.x] = value;
}

// Two blocks try different points in a cluster that they share, so their values may overlap.
// Raising a value to an earlier one keeps it within its bound. The grid is that of `interpolate`.
template <typename T>
__global__ void __launch_bounds__(MOST_ENCLOSURES)
    keep_ascending(wm_eigen_args args, Layout<T> state) {
  const Share share(static_cast<uint32_t>(args.result->count));
  if (share.count == 0)
    return;
  T earlier = -INFINITY;
  for (uint32_t block = threadIdx.x; block < blockIdx.x; block += MOST_ENCLOSURES)
    earlier = fmax(earlier, state.highest[block]);
  earlier = block_max<MOST_ENCLOSURES>(earlier);
  T *const values = static_cast<T *>(args.eigenvalues) + share.rank;
  if (threadIdx.x < share.count && values[threadIdx.x] < earlier)
    values[threadIdx.x] = earlier;
}

// Sets the counts of `whole` to those at the limits of a range of values, as count_at_grid does.
template <typename T>
__device__ void count_at_limits(const wm_eigen_args &args, const SturmCounter<T, WARP> &counter,
                                Interval<T> range, Spectrum<T> &spectrum) {
  const bool is_high = lane_id() > 0;
  const T x = (is_high ? range.high : range.low) + 2 * Real<T>::EPS * spectrum.norm;
  const T limit = scaled_limit<T>(is_high ? args.high : args.low, spectrum.exponent);
  const uint32_t count = spectrum.count_up_to(limit, counter.below(x, true));
  spectrum.whole.first = warp_broadcast(count, 0);
  spectrum.whole.last = warp_broadcast(count, 1);
}

// A block is one warp, and `warps` of them share a matrix.
template <typename T>
__global__ void __launch_bounds__(WARP)
    bisect_batch(wm_eigen_args first, Layout<T> state, uint32_t warps) {
  const uint32_t m = blockIdx.x / warps;
  const uint32_t rank = blockIdx.x % warps * WARP + threadIdx.x;
  const wm_eigen_args args = matrix_of<T>(first, m);
  Spectrum<T> spectrum = state.spectrum[m];
  const SturmCounter<T, WARP> counter(state.rows + m * args.n, static_cast<uint32_t>(args.n),
                                      spectrum.status ? 0 : spectrum.norm);
  Interval<T> own = searched(args, spectrum);
  if (args.select == WM_EIGEN_BY_VALUE && !spectrum.status)
    count_at_limits(args, counter, own, spectrum);
  spectrum.select(args, blockIdx.x % warps == 0);

  const bool employed = rank < spectrum.end - spectrum.begin;
  for (int pass = 0; pass <= Real<T>::DIGITS; pass++) {
    const bool active = employed && !spectrum.converged(own.low, own.high);
    if (!__syncthreads_or(active))
      break;
    const T middle = own.middle();
    const bool is_above = counter.below(middle, active) > spectrum.begin + rank;
    own.high = active && is_above ? middle : own.high;
    own.low = active && !is_above ? middle : own.low;
  }
  if (employed)
    static_cast<T *>(args.eigenvalues)[rank] = spectrum.unscaled(own.middle());
}

template <typename T>
void solve_together(const wm_eigen_batch_args &args, const Layout<T> &state, cudaStream_t stream) {
  const auto matrices = static_cast<unsigned>(args.batch);
  const unsigned warps = grid_for(most_selected(args.values), WARP);
  {
    const Range range("eigen.prepare");
    launch({matrices, WARP, 0, stream}, scale_matrix<T, WARP>, args.values, state);
  }
  const Range range("eigen.bisect");
  launch({matrices * warps, WARP, 0, stream}, bisect_batch<T>, args.values, state, warps);
}

// What the grid leaves to find of an eigenvalue whose size is the norm.
template <typename T> double bits_left(const wm_eigen_args &args, uint32_t grid_points) {
  const double precision = std::max(args.precision, static_cast<double>(Real<T>::EPS));
  return std::log2(2 / precision / grid_points);
}

template <typename T>
void solve_alone(const wm_eigen_args &args, const Layout<T> &state, cudaStream_t stream) {
  const unsigned wave = std::min(current_card().multiprocessors, MAX_GRID_BLOCKS);
  const uint32_t grid_points = wave * THREADS;
  const bool interpolates = bits_left<T>(args, grid_points) > MOST_PLAIN_BITS;
  {
    const Range range("eigen.prepare");
    launch({1, PREPARE_THREADS, 0, stream}, scale_matrix<T, PREPARE_THREADS>, args, state);
  }
  {
    const Range range("eigen.grid");
    launch({wave, THREADS, 0, stream},
           interpolates ? count_at_grid<T, true> : count_at_grid<T, false>, args, state);
  }
  const Range range("eigen.multisect");
  if (interpolates) {
    const unsigned blocks = interpolating_blocks(most_selected(args), wave);
    launch({blocks, THREADS, 0, stream}, interpolate<T>, args, state, grid_points);
    launch({blocks, MOST_ENCLOSURES, 0, stream}, keep_ascending<T>, args, state);
  } else {
    launch({std::max(wave, grid_for(most_selected(args), THREADS)), THREADS, 0, stream},
           multisect<T>, args, state, grid_points);
  }
}

template <typename T>
wm_status solve(const wm_eigen_batch_args &args, wm_workspace workspace, cudaStream_t stream) {
  Carver carver(workspace);
  const Layout<T> state(carver, args.values.n, solved_together(args.batch));
  if (!carver.fits())
    return WM_ERROR_WORKSPACE;
  if (solved_together(args.batch) > 1)
    solve_together(args, state, stream);
  else
    for (uint64_t m = 0; m < args.batch; m++)
      solve_alone(matrix_of<T>(args.values, m), state, stream);
  return launch_status();
}

size_t workspace_bytes(const wm_eigen_batch_args &largest) {
  return real_layout_bytes<Layout>(largest.values.type, largest.values.n,
                                   solved_together(largest.batch));
}

wm_status run(const wm_eigen_batch_args &args, wm_workspace workspace, cudaStream_t stream) {
  return with_real_type(args.values.type,
                        [&](auto real) { return solve<decltype(real)>(args, workspace, stream); });
}

} // namespace

const Algorithm<wm_eigen_batch_args> EIGEN_TUNED = {workspace_bytes, run};

} // namespace wm
