/* The eigvec family: eigenvalues with their eigenvectors, for the matrices of the eigen family. */
#include "reference/eigvec.h"
#include "suites/eigen/problem.h"
#include "suites/eigvec/peers.h"

/* Limits on the elements of all the vectors together. */
static const double MOST_TO_CHECK = 0x1p29;
static const double MOST_TO_SOLVE = 0x1p26;

static const wm_axis_spec AXES[] = {MATRIX_AXES, BATCH_AXIS, {0}};

static wm_eigvec_args eigvec_arguments(const wm_task *task) {
  return (wm_eigvec_args){.size = sizeof(wm_eigvec_args),
                          .values = first_matrix(task),
                          .batch = batch_of(task),
                          .capacity = task->n,
                          .eigenvectors = wm_data(task, "eigenvectors")};
}

void wm_eigvec_args_for(const wm_task *task, wm_eigvec_args *args) {
  const wm_eigvec_args filled = eigvec_arguments(task);
  fill_record(args, &filled, sizeof filled);
}

static bool describe(wm_task *task, wm_error *error) {
  if (!describe_matrices(task, error))
    return false;
  const uint64_t n = task->n;
  const uint64_t batch = batch_of(task);
  const uint64_t pairs = wm_count(task, "eigenvalues");
  const wm_type type = wm_type_of(task, "type");
  const double elements = (double)n * (double)pairs;
  const bool too_large =
      n > WM_EIGVEC_MAX_N || n > WM_EIGEN_MAX_N / batch || elements > MOST_TO_CHECK;
  add_rows(task, "eigenvectors", WM_OUTPUT, type, pairs, too_large ? 1 : (uint32_t)n);
  wm_set_work(task, pairs, (2 * n * batch + pairs * (n + 1)) * wm_type_bytes(type));
  if (too_large)
    wm_skip(task, "too large: n is at most 2^24, and the vectors may have 2^29 elements in all");
  if (elements > MOST_TO_SOLVE)
    wm_skip_reference(task, "too slow on the CPU when the vectors have over 2^26 elements");
  return true;
}

static int reference(const wm_task *task) {
  const wm_eigvec_args args = eigvec_arguments(task);
  eigvec_reference(&args);
  return 0;
}

static void compare(const wm_task *task, wm_verdict *verdict) {
  const wm_eigvec_args args = eigvec_arguments(task);
  eigvec_compare(&args, wm_data(task, "scaled"), verdict);
  note_eigenvalues(task, verdict);
  if (args.batch == 1)
    wm_verdict_used_rows(verdict, task, "eigenvectors", args.values.result->count);
}

const wm_family_spec EIGVEC_FAMILY = {.size = sizeof(wm_family_spec),
                                      .name = "eigvec",
                                      .help = "eigenpairs of a symmetric tridiagonal matrix",
                                      .axes = AXES,
                                      .describe = describe,
                                      .generate = generate_matrices,
                                      .reference = reference,
                                      .expect = scale_matrices,
                                      .compare = compare,
                                      .extensions = MATRIX_EXTENSIONS,
                                      .load = load_matrix,
                                      .item = "eigenpairs",
                                      .second_reader = true};

#if WM_CUDA
static int run_library(const wm_task *task) {
  const wm_eigvec_args args = eigvec_arguments(task);
  return (int)wm_eigvec(algorithm_of(task), &args, task->workspace, task->stream);
}

static size_t library_bytes(const wm_task *task) {
  const wm_eigvec_args args = eigvec_arguments(task);
  return wm_eigvec_workspace_bytes(algorithm_of(task), args.values.type, task->n,
                                   eigenvector_room(&args), args.batch);
}
#endif

void register_eigvec(wm_registry *registry) {
  wm_add_family(registry, &EIGVEC_FAMILY);
  add_library_impls(registry, (wm_impl_spec){.family = "eigvec",
                                             .run = WITH_CUDA(run_library),
                                             .flags = WM_REPRODUCIBLE,
                                             .workspace_bytes = WITH_CUDA(library_bytes)});
  add_builtin(registry, (wm_impl_spec){.family = "eigvec",
                                       .name = "lapack",
                                       .run = lapack_vectors_run,
                                       .flags = WM_ON_HOST | WM_PEER,
                                       .unsupported = lapack_vectors_unsupported,
                                       .workspace_bytes = lapack_vectors_bytes,
                                       .set_up = lapack_vectors_set_up});
  add_builtin(registry, (wm_impl_spec){.family = "eigvec",
                                       .name = "cusolver",
                                       .run = WITH_CUDA(cusolver_vectors_run),
                                       .flags = WM_PEER,
                                       .unsupported = WITH_CUDA(cusolver_vectors_unsupported),
                                       .workspace_bytes = WITH_CUDA(cusolver_vectors_bytes),
                                       .version = WITH_CUDA(cusolver_version)});
}
