// Each vector is found on its own, in O(n) operations, with enough precision that it comes out
// orthogonal to the others.
//
// 1. The diagonal gets fixed random noise of 2 eps * norm, with the eps of double. That adds as
//    much to a residual, and pulls apart eigenvalues that would agree to any number of digits.
// 2. Each eigenvalue of that matrix is refined to double-double precision (refine.cuh).
// 3. At that value the recurrence of recurrence.cuh runs from both ends. The two solutions are
//    joined at the row where their product is largest, which is the twisted factorisation's choice.
//    The vector errs by about eps^2 * norm over the gap to another eigenvalue.
// 4. That is too much only where the noise leaves a gap below eps * norm / n. Those few vectors are
//    orthogonalised.
//
// Bound by the latency of the recurrence, about five times n steps, and with many vectors by f64
// arithmetic. A tight cluster takes more passes in step 2 and nothing else. Race-free because every
// slot has one owner in each kernel: a pair of lanes, a warp, or the warp of its run's first slot.
#include "kernels/common/tuning.cuh"
#include "kernels/eigvec/eigvec.cuh"
#include "kernels/eigvec/refine.cuh"

namespace wm {
namespace {

using namespace eigvec_tuning;

constexpr double NOISE = 2 * DBL_EPSILON; // of the norm
// wm_eigen's bound and the noise, in the type's eps * norm.
constexpr double VALUE_ERROR = 12;

enum Direction { DOWN, UP, DIRECTIONS };

template <typename T> struct Layout {
  uint32_t chunks; // the matrix is padded to whole chunks
  wm_workspace for_values;
  Scale *scales;
  Step *steps;         // a table for each matrix and direction
  Wide *refined;       // for each slot
  RowChunk *solutions; // for each slot and direction, in that direction's order
  int *exponents;      // of those chunks

  Layout(Carver &carver, uint64_t n, uint64_t room, uint64_t batch)
      : chunks(static_cast<uint32_t>(ceil_div(n, CHUNK_ROWS))),
        for_values(
            carver.take_workspace(wm_eigen_batch_workspace_bytes(WM_TUNED, WM_F64, n, batch))),
        scales(carver.take<Scale>(batch)),
        steps(carver.take<Step>(batch * DIRECTIONS * table_rows())),
        refined(carver.take<Wide>(batch * room)),
        solutions(carver.take<RowChunk>(batch * room * DIRECTIONS * chunks)),
        exponents(carver.take<int>(batch * room * DIRECTIONS * chunks)) {}

  __host__ __device__ uint32_t rows() const { return chunks * CHUNK_ROWS; }
  __host__ __device__ uint32_t table_rows() const { return rows() + READY_ROWS; }
  __device__ Step *table(uint64_t m, Direction direction) const {
    return steps + (m * DIRECTIONS + direction) * table_rows();
  }
  __device__ uint64_t first_chunk(uint64_t slot, Direction direction) const {
    return (slot * DIRECTIONS + direction) * chunks;
  }
};

// A block for each matrix. Padding rows lie far above the spectrum and are barely joined to it.
template <typename T>
__global__ void __launch_bounds__(PREPARE_THREADS)
    make_tables(wm_eigvec_args batch, Layout<T> state) {
  const wm_eigen_args args = matrix_of<T>(batch.values, blockIdx.x);
  const Scale scale = measure<PREPARE_THREADS, T>(args, vector_room(batch));
  if (threadIdx.x == 0)
    state.scales[blockIdx.x] = scale;
  if (scale.vectors == 0)
    return;
  const ScaledMatrix<T> matrix = {args, scale.exponent};
  const auto coupling = [&](uint32_t i) {
    const double entry = matrix.left(i);
    return copysign(fmax(fabs(entry), LEAST_COUPLING), entry);
  };
  Step *const down = state.table(blockIdx.x, DOWN);
  Step *const up = state.table(blockIdx.x, UP);
  for (uint32_t i = threadIdx.x; i < state.rows(); i += PREPARE_THREADS) {
    const Wide diagonal = {i < args.n ? matrix.diagonal(i) : 4 * scale.norm,
                           NOISE * scale.norm * random_real(i)};
    const double left = coupling(i);
    const double right = coupling(i + 1);
    down[i] = make_step(diagonal, left, right);
    up[state.rows() - 1 - i] = make_step(diagonal, right, left);
  }
  if (threadIdx.x < READY_ROWS) {
    down[state.rows() + threadIdx.x] = {};
    up[state.rows() + threadIdx.x] = {};
  }
}

// The vector that a pair of lanes or a warp works on.
template <typename T> struct Slot {
  uint64_t number;
  uint64_t m;
  uint32_t j;
  Scale scale{};
  wm_eigen_args args;

  __device__ Slot(const wm_eigvec_args &batch, const Layout<T> &state, int lanes)
      : number((static_cast<uint64_t>(blockIdx.x) * blockDim.x + threadIdx.x) / lanes),
        m(number / vector_room(batch)), j(static_cast<uint32_t>(number % vector_room(batch))),
        args(matrix_of<T>(batch.values, m)) {
    if (m < batch.batch)
      scale = state.scales[m];
  }
  __device__ bool is_wanted() const { return j < scale.vectors; }
};

template <typename T> __device__ Guess guess_for(const Slot<T> &slot) {
  const ScaledMatrix<T> matrix = {slot.args, slot.scale.exponent};
  const double value = matrix.eigenvalue(slot.j);
  const double error = VALUE_ERROR * static_cast<double>(Real<T>::EPS) * slot.scale.norm;
  double gap = slot.scale.norm / static_cast<double>(slot.args.n);
  if (slot.j > 0)
    gap = fmin(gap, value - matrix.eigenvalue(slot.j - 1));
  if (slot.j + 1 < slot.args.result->count)
    gap = fmin(gap, matrix.eigenvalue(slot.j + 1) - value);
  return {value, error, fmax(gap - error, 0.0)};
}

// A pair of lanes for each slot. They refine its value together, and then take a direction each.
// Without the bound of one block, the compiler saves registers by loading each row only when
// needed.
template <typename T>
__global__ void __launch_bounds__(SHOOT_THREADS, 1) shoot(wm_eigvec_args batch, Layout<T> state) {
  const Slot<T> slot(batch, state, DIRECTIONS);
  const bool wanted = slot.is_wanted();
  const uint32_t index = wanted ? static_cast<uint32_t>(slot.args.result->first) + slot.j : 0;
  const Bracket bracket = refine(state.table(slot.m, DOWN), state.chunks, index, slot.scale.norm,
                                 wanted ? guess_for(slot) : Guess{}, wanted);
  if (!wanted)
    return;
  const Wide value = bracket.estimate();
  const Direction direction = lane_id() % 2 ? UP : DOWN;
  if (direction == DOWN)
    state.refined[slot.number] = value;
  if (!bracket.holds_eigenvalue() || !bracket.is_narrow())
    atomicOr(&slot.args.result->status, static_cast<uint32_t>(WM_FAULT_UNRESOLVED));
  const uint64_t first = state.first_chunk(slot.number, direction);
  walk(state.table(slot.m, direction), state.chunks, value,
       [&](uint32_t c, const RowChunk &chunk, int exponent) {
         state.solutions[first + c] = chunk;
         state.exponents[first + c] = exponent;
       });
}

// An element of a solution: fraction * 2^exponent.
struct Element {
  double fraction;
  int exponent;

  // A logarithm of its magnitude, to within a tenth of a bit and a constant, in 2^-20 bits.
  __device__ int64_t level() const {
    return static_cast<int64_t>(exponent) * (1 << 20) + __double2hiint(fabs(fraction));
  }
  __device__ Element inverse() const {
    int more = 0;
    const double normal = frexp(fraction, &more);
    return {1 / normal, -(exponent + more)};
  }
};

template <typename T>
__device__ Element element_at(const Layout<T> &state, uint64_t slot, Direction direction,
                              uint32_t row) {
  const uint32_t position = direction == DOWN ? row : state.rows() - 1 - row;
  const uint64_t chunk = state.first_chunk(slot, direction) + position / CHUNK_ROWS;
  return {state.solutions[chunk].elements[position % CHUNK_ROWS], state.exponents[chunk]};
}

// The product of the two solutions at a row is proportional to that diagonal entry of the inverse
// of T - x, and so to the square of the eigenvector there.
template <typename T>
__device__ uint32_t find_twist(const Layout<T> &state, uint64_t slot, uint32_t n) {
  struct Candidate {
    int64_t level;
    int64_t row;
  };
  const auto better = [](Candidate a, Candidate b) {
    return a.level > b.level || (a.level == b.level && a.row < b.row) ? a : b;
  };
  Candidate best = {INT64_MIN, 0};
#pragma unroll 4
  for (uint32_t i = lane_id(); i < n; i += WARP) {
    const int64_t level =
        element_at(state, slot, DOWN, i).level() + element_at(state, slot, UP, i).level();
    best = better(best, {level, i});
  }
  return static_cast<uint32_t>(warp_reduce(best, better).row);
}

// A warp for each slot.
template <typename T>
__global__ void __launch_bounds__(JOIN_THREADS) join(wm_eigvec_args batch, Layout<T> state) {
  const Slot<T> slot(batch, state, WARP);
  if (!slot.is_wanted())
    return;
  const auto n = static_cast<uint32_t>(slot.args.n);
  const uint32_t twist = find_twist(state, slot.number, n);
  const Element upper_scale = element_at(state, slot.number, DOWN, twist).inverse();
  const Element lower_scale = element_at(state, slot.number, UP, twist).inverse();
  const auto joined = [&](uint32_t i) {
    const Element own = element_at(state, slot.number, i < twist ? DOWN : UP, i);
    const Element scale = i < twist ? upper_scale : lower_scale;
    return scalbn(own.fraction * scale.fraction, own.exponent + scale.exponent);
  };

  double squares = 0;
#pragma unroll 4
  for (uint32_t i = lane_id(); i < n; i += WARP) {
    const double element = joined(i);
    squares = fma(element, element, squares);
  }
  const double scale = 1 / sqrt(warp_reduce(squares));
  T *const vector = static_cast<T *>(batch.eigenvectors) + slot.number * n;
#pragma unroll 4
  for (uint32_t i = lane_id(); i < n; i += WARP)
    vector[i] = static_cast<T>(joined(i) * scale);
}

// Makes a vector orthogonal to the `count` before it, and of length one. Returns the length that it
// had left. A lane reads and writes only its own elements.
template <typename T> __device__ double orthonormalise(T *vector, uint32_t n, uint32_t count) {
  for (const T *earlier = vector - static_cast<uint64_t>(count) * n; earlier < vector;
       earlier += n) {
    const double overlap = warp_dot_product(earlier, static_cast<const T *>(vector), n);
    for (uint32_t i = lane_id(); i < n; i += WARP)
      vector[i] = static_cast<T>(static_cast<double>(vector[i]) -
                                 overlap * static_cast<double>(earlier[i]));
  }
  const double length = sqrt(warp_dot_product(vector, vector, n));
  for (uint32_t i = lane_id(); i < n; i += WARP)
    vector[i] = static_cast<T>(static_cast<double>(vector[i]) / length);
  return length;
}

// A warp for each slot. One that starts a run of close values orthogonalises the run. The noise
// allows a quarter of an eigenvalue on average in such a gap, for any matrix, so runs are short.
template <typename T>
__global__ void __launch_bounds__(JOIN_THREADS) separate(wm_eigvec_args batch, Layout<T> state) {
  // A vector that keeps less than this of its length was nearly a copy of an earlier one.
  constexpr double LEAST_LENGTH = 0.125;
  const Slot<T> slot(batch, state, WARP);
  if (!slot.is_wanted())
    return;
  const auto n = static_cast<uint32_t>(slot.args.n);
  const Wide *const values = state.refined + (slot.number - slot.j);
  const auto follows_closely = [&](uint32_t j) {
    return j > 0 && j < slot.scale.vectors &&
           distance(values[j - 1], values[j]) < DBL_EPSILON * slot.scale.norm / n;
  };
  if (follows_closely(slot.j))
    return;
  for (uint32_t before = 1; follows_closely(slot.j + before); before++) {
    T *const vector = static_cast<T *>(batch.eigenvectors) + (slot.number + before) * n;
    if (!(orthonormalise(vector, n, before) >= LEAST_LENGTH) && lane_id() == 0)
      atomicOr(&slot.args.result->status, static_cast<uint32_t>(WM_FAULT_UNRESOLVED));
  }
}

template <typename T>
wm_status find_pairs(const wm_eigvec_args &args, wm_workspace workspace, cudaStream_t stream) {
  const uint64_t slots = args.batch * vector_room(args);
  Carver carver(workspace);
  const Layout<T> state(carver, args.values.n, vector_room(args), args.batch);
  if (!carver.fits())
    return WM_ERROR_WORKSPACE;
  const wm_eigen_batch_args values = {sizeof values, args.values, args.batch};
  if (const wm_status status = wm_eigen_batch(WM_TUNED, &values, state.for_values, stream))
    return status;
  {
    const Range range("eigvec.prepare");
    launch({static_cast<unsigned>(args.batch), PREPARE_THREADS, 0, stream}, make_tables<T>, args,
           state);
  }
  if (slots == 0)
    return launch_status();
  {
    const Range range("eigvec.shoot");
    launch({grid_for(slots, SHOOT_THREADS / DIRECTIONS), SHOOT_THREADS, 0, stream}, shoot<T>, args,
           state);
  }
  const Range range("eigvec.join");
  const Launch warp_for_each = {grid_for(slots, JOIN_THREADS / WARP), JOIN_THREADS, 0, stream};
  launch(warp_for_each, join<T>, args, state);
  launch(warp_for_each, separate<T>, args, state);
  return launch_status();
}

size_t workspace_bytes(const wm_eigvec_args &largest) {
  return real_layout_bytes<Layout>(largest.values.type, largest.values.n, vector_room(largest),
                                   largest.batch);
}

wm_status run(const wm_eigvec_args &args, wm_workspace workspace, cudaStream_t stream) {
  return with_real_type(args.values.type, [&](auto real) {
    return find_pairs<decltype(real)>(args, workspace, stream);
  });
}

} // namespace

const Algorithm<wm_eigvec_args> EIGVEC_TUNED = {workspace_bytes, run};

} // namespace wm
