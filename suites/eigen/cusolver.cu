// cuSOLVER as the peer of eigen and eigvec. One matrix goes to its tridiagonal solver, Xstedc, if
// the library has that, and otherwise to the dense syevd. A batch goes to the dense XsyevBatched.
// All three destroy their input, so writing it is timed too.
#include "suites/eigvec/peers.h"
#include "warpmark/families.h"

#if __has_include(<cusolverDn.h>)
#include <map>
#include <tuple>
#include <vector>

#include "kernels/common/launch.cuh"
#include "suites/eigen/cusolver.cuh"

namespace {

constexpr uint64_t MAX_DENSE_N = 8192;
// Above this a case takes many seconds, for a solver that is no rival there.
constexpr uint64_t MAX_DENSE_VECTORS_N = 4096;
// When it also finds vectors, its values err by up to about 10 eps times the norm. A peer is
// allowed n times eps, so the smallest orders pass or fail by the luck of the input.
constexpr uint64_t MAX_INEXACT_VECTORS_N = 16;
constexpr uint64_t MAX_TRIDIAGONAL_N = 16384;
constexpr uint64_t MAX_BATCHED_ENTRIES = INT32_MAX;
constexpr int THREADS = 256;

enum class Solver { TRIDIAGONAL, DENSE, BATCHED };

Solver solver_for(uint64_t batch) {
  if (batch > 1)
    return Solver::BATCHED;
  return cusolver::stedc() ? Solver::TRIDIAGONAL : Solver::DENSE;
}

struct Problem {
  wm_eigvec_args args = {};
  bool wants_vectors;
  Solver solver;

  Problem(const wm_task *task, bool vectors) : wants_vectors(vectors) {
    args.size = sizeof args;
    if (vectors) {
      wm_eigvec_args_for(task, &args);
    } else {
      args.values = wm_eigen_args_for(task);
      args.batch = static_cast<uint64_t>(wm_number(task, "batch"));
    }
    solver = solver_for(args.batch);
  }

  bool wants_all() const { return args.values.select == WM_EIGEN_ALL; }
  uint64_t entries() const { return args.batch * args.values.n * args.values.n; }
};

// A block for each THREADS rows of the batch. `dense` is null for the tridiagonal solver.
template <typename T> __global__ void start(wm_eigvec_args batch, T *dense) {
  const wm_eigen_args &args = batch.values;
  const uint64_t row = static_cast<uint64_t>(blockIdx.x) * THREADS + threadIdx.x;
  const uint64_t m = row / args.n;
  const uint64_t i = row % args.n;
  if (m >= batch.batch)
    return;
  if (i == 0)
    args.result[m] = args.select == WM_EIGEN_ALL
                         ? wm_eigen_result{0, args.n, 0, 0}
                         : wm_eigen_result{args.begin, args.end - args.begin, 0, 0};
  if (dense)
    dense[row * args.n + i] = static_cast<const T *>(args.diagonal)[row];
  if (dense && i + 1 < args.n)
    dense[row * args.n + i + 1] = static_cast<const T *>(args.off_diagonal)[row - m];
}

// One call's arrays. The solvers write straight to the outputs when all of their work is wanted.
template <typename T> class Call {
public:
  Call(wm::Carver &carver, const Problem &problem)
      : problem_(problem), n_(static_cast<int>(problem.args.values.n)),
        mode_(problem.wants_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR),
        info_(carver.take<int>(problem.args.batch)), off_diagonal_(carver.take<T>(n_)),
        values_(problem.wants_all() ? static_cast<T *>(problem.args.values.eigenvalues)
                                    : carver.take<T>(n_)) {
    if (problem.wants_vectors && problem.wants_all())
      square_ = static_cast<T *>(problem.args.eigenvectors);
    else if (problem.wants_vectors || problem.solver != Solver::TRIDIAGONAL)
      square_ = carver.take<T>(problem.entries());
    sizing_status_ = find_sizes();
    work_ = carver.take<char>(work_bytes_);
  }

  int run(cudaStream_t stream) const {
    if (sizing_status_ != CUSOLVER_STATUS_SUCCESS)
      return sizing_status_;
    const wm_eigen_args &args = problem_.args.values;
    const bool is_dense = problem_.solver != Solver::TRIDIAGONAL;
    if (is_dense) {
      cudaMemsetAsync(square_, 0, problem_.entries() * sizeof(T), stream);
    } else {
      copy(values_, args.diagonal, args.n, stream);
      copy(off_diagonal_, args.off_diagonal, args.n - 1, stream);
    }
    start<T><<<wm::grid_for(problem_.args.batch * args.n, THREADS), THREADS, 0, stream>>>(
        problem_.args, is_dense ? square_ : nullptr);
    CUSOLVER(cusolverDnSetStream)(cusolver::handle(), stream);
    const cusolverStatus_t status = solve();
    if (!problem_.wants_all()) {
      const uint64_t count = args.end - args.begin;
      copy(args.eigenvalues, values_ + args.begin, count, stream);
      if (problem_.wants_vectors)
        copy(problem_.args.eigenvectors, square_ + args.begin * args.n, count * args.n, stream);
    }
    return status;
  }

private:
  static constexpr bool SINGLE = sizeof(T) == sizeof(float);
  static constexpr cudaDataType TYPE = SINGLE ? CUDA_R_32F : CUDA_R_64F;
  static constexpr cublasFillMode_t LOWER = CUBLAS_FILL_MODE_LOWER;

  static void copy(void *to, const void *from, uint64_t count, cudaStream_t stream) {
    if (count > 0)
      cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDeviceToDevice, stream);
  }

  int computed() const {
    return problem_.wants_vectors ? cusolver::VALUES_AND_VECTORS : cusolver::VALUES_ONLY;
  }

  // cuSOLVER is asked once for each shape, when the workspace is measured, which is not timed.
  cusolverStatus_t find_sizes() {
    static std::map<std::tuple<int, uint64_t, bool>, std::pair<size_t, size_t>> known;
    const auto shape = std::make_tuple(n_, problem_.args.batch, problem_.wants_vectors);
    if (const auto found = known.find(shape); found != known.end()) {
      std::tie(work_bytes_, host_bytes_) = found->second;
      return CUSOLVER_STATUS_SUCCESS;
    }
    const cusolverStatus_t status = ask_for_sizes();
    if (status == CUSOLVER_STATUS_SUCCESS)
      known[shape] = {work_bytes_, host_bytes_};
    return status;
  }

  cusolverStatus_t ask_for_sizes() {
    auto *const handle = cusolver::handle();
    if (problem_.solver == Solver::TRIDIAGONAL)
      return cusolver::stedc_sizes()(handle, cusolver::params(), computed(), n_, TYPE, values_,
                                     off_diagonal_, TYPE, square_, n_, TYPE, &work_bytes_,
                                     &host_bytes_);
    if (problem_.solver == Solver::BATCHED)
      return cusolver::batched_sizes()(handle, cusolver::params(), mode_, LOWER, n_, TYPE, square_,
                                       n_, TYPE, values_, TYPE, &work_bytes_, &host_bytes_,
                                       static_cast<int64_t>(problem_.args.batch));
    int count = 0;
    cusolverStatus_t status = CUSOLVER_STATUS_SUCCESS;
    if constexpr (SINGLE)
      status = CUSOLVER(cusolverDnSsyevd_bufferSize)(handle, mode_, LOWER, n_, square_, n_, values_,
                                                     &count);
    else
      status = CUSOLVER(cusolverDnDsyevd_bufferSize)(handle, mode_, LOWER, n_, square_, n_, values_,
                                                     &count);
    work_bytes_ = count * sizeof(T);
    return status;
  }

  cusolverStatus_t solve() const {
    // It must outlive the call's work on the stream. It grows in the warm-up, which is not timed.
    static std::vector<char> on_host;
    if (on_host.size() < host_bytes_)
      on_host.resize(host_bytes_);
    auto *const handle = cusolver::handle();
    if (problem_.solver == Solver::TRIDIAGONAL)
      return cusolver::stedc()(handle, cusolver::params(), computed(), n_, TYPE, values_,
                               off_diagonal_, TYPE, square_, n_, TYPE, work_, work_bytes_,
                               on_host.data(), host_bytes_, info_);
    if (problem_.solver == Solver::BATCHED)
      return cusolver::batched()(handle, cusolver::params(), mode_, LOWER, n_, TYPE, square_, n_,
                                 TYPE, values_, TYPE, work_, work_bytes_, on_host.data(),
                                 host_bytes_, info_, static_cast<int64_t>(problem_.args.batch));
    T *const work = static_cast<T *>(work_);
    const auto count = static_cast<int>(work_bytes_ / sizeof(T));
    if constexpr (SINGLE)
      return CUSOLVER(cusolverDnSsyevd)(handle, mode_, LOWER, n_, square_, n_, values_, work, count,
                                        info_);
    else
      return CUSOLVER(cusolverDnDsyevd)(handle, mode_, LOWER, n_, square_, n_, values_, work, count,
                                        info_);
  }

  Problem problem_;
  int n_;
  cusolverEigMode_t mode_;
  int *info_;
  T *off_diagonal_;
  T *values_;
  T *square_ = nullptr; // the dense matrices, and afterwards the vectors
  void *work_ = nullptr;
  size_t work_bytes_ = 0;
  size_t host_bytes_ = 0;
  cusolverStatus_t sizing_status_;
};

size_t workspace_bytes(const Problem &problem) {
  switch (problem.args.values.type) {
  case WM_F32:
    return wm::layout_bytes<Call<float>>(problem);
  case WM_F64:
    return wm::layout_bytes<Call<double>>(problem);
  default:
    return 0; // `run` refuses it
  }
}

int run(const wm_task *task, const Problem &problem) {
  wm::Carver carver(task->workspace);
  switch (problem.args.values.type) {
  case WM_F32:
    return Call<float>(carver, problem).run(task->stream);
  case WM_F64:
    return Call<double>(carver, problem).run(task->stream);
  default:
    return cudaErrorInvalidValue;
  }
}

} // namespace

const char *cusolver_unsupported(const wm_task *task) {
  const uint64_t n = task->n;
  const auto batch = static_cast<uint64_t>(wm_number(task, "batch"));
  const bool is_tridiagonal = solver_for(batch) == Solver::TRIDIAGONAL;
  if (is_tridiagonal && (n == 0 || n > MAX_TRIDIAGONAL_N))
    return "cuSOLVER runs for n from 1 to 16384";
  if (!is_tridiagonal && (n == 0 || n > MAX_DENSE_N))
    return "cuSOLVER runs on the dense matrix, for n from 1 to 8192";
  if (batch > 1 && (!cusolver::batched() || batch > MAX_BATCHED_ENTRIES / (n * n)))
    return "a batch needs cuSOLVER's XsyevBatched, and fewer than 2^31 dense entries";
  const char *const reason = is_tridiagonal && wm_is(task, "select", "index")
                                 ? needs_refusal(task)
                                 : needs_selection_or_refusal(task);
  if (reason)
    return reason;
  return cusolver::handle() ? nullptr : "cuSOLVER could not be loaded";
}

const char *cusolver_vectors_unsupported(const wm_task *task) {
  const auto batch = static_cast<uint64_t>(wm_number(task, "batch"));
  if (solver_for(batch) == Solver::DENSE && task->n > MAX_DENSE_VECTORS_N)
    return "this cuSOLVER has no tridiagonal solver, and the dense one runs for n up to 4096";
  if (solver_for(batch) == Solver::DENSE && task->n > 1 && task->n <= MAX_INEXACT_VECTORS_N)
    return "with vectors, the dense solver's values can miss the bound for n up to 16";
  return cusolver_unsupported(task);
}

uint32_t cusolver_version(const wm_task *task) {
  return solver_for(static_cast<uint64_t>(wm_number(task, "batch"))) == Solver::TRIDIAGONAL;
}

size_t cusolver_workspace_bytes(const wm_task *task) { return workspace_bytes({task, false}); }
size_t cusolver_vectors_bytes(const wm_task *task) { return workspace_bytes({task, true}); }
int cusolver_run(const wm_task *task) { return run(task, {task, false}); }
int cusolver_vectors_run(const wm_task *task) { return run(task, {task, true}); }

#else

const char *cusolver_unsupported(const wm_task *) {
  return "this program was built without cuSOLVER";
}
const char *cusolver_vectors_unsupported(const wm_task *task) { return cusolver_unsupported(task); }
uint32_t cusolver_version(const wm_task *) { return 0; }
size_t cusolver_workspace_bytes(const wm_task *) { return 0; }
size_t cusolver_vectors_bytes(const wm_task *) { return 0; }
int cusolver_run(const wm_task *) { return -1; }
int cusolver_vectors_run(const wm_task *) { return -1; }

#endif
