/* The eigvec family and batches as a user runs them: closed forms, files and selections. */
#include <glob.h>

#include "readers/matrix.h"
#include "tests/common.h"

static const void *dumped(const cJSON *item, const char *buffer, const char *header) {
  size_t bytes = 0;
  assert_string_equal(json_text(item, "status"), "pass");
  return read_npy(TEXT("dump/%s/%s.npy", json_text(item, "id"), buffer), header, &bytes);
}

/* A chain of equal springs with fixed ends has sines for its modes. */
TEST(a_chain_gives_its_sines_one_to_a_row) {
  enum { N = 40, FIRST = 3, COUNT = 5 };
  char *text = TEXT("%d\n", N);
  for (int i = 1; i <= N; i++)
    text = TEXT("%s%d 2 %d\n", text, i, i < N ? -1 : 0);
  write_file("chain.dat", text);
  const outcome ran = on_cpu(0, "check -f eigvec -i reference --input chain.dat -a type=f64 "
                                "-a select=index -a first=3 -a count=5 --dump dump -o result.json");
  const double *const values = dumped(at(ran.json, "cases.0"), "eigenvalues", "(5,)");
  const double *const vectors = dumped(at(ran.json, "cases.0"), "eigenvectors", "(5, 40)");
  for (size_t j = 0; j < COUNT; j++) {
    const double angle = M_PI * (double)(FIRST + j + 1) / (N + 1);
    const double amplitude = copysign(sqrt(2.0 / (N + 1)), vectors[j * N]);
    assert_near(values[j], 2 - 2 * cos(angle), 1e-14);
    for (size_t i = 0; i < N; i++)
      assert_near(vectors[j * N + i], amplitude * sin(angle * (double)(i + 1)), 1e-13);
  }
}

TEST(a_matrix_file_runs_eigen_unless_eigvec_is_named) {
  write_file("small.dat", "2\n1 0 1\n2 0 0\n");
  outcome ran = on_cpu(0, "check -i reference --input small.dat -o result.json");
  assert_int_equal(count_cases(ran, "eigen/", "pass"), 2);
  assert_int_equal(count_cases(ran, "eigvec/", "pass"), 0);
  ran = on_cpu(0, "check -f eigvec -i reference --input small.dat -o result.json");
  assert_int_equal(count_cases(ran, "eigvec/", "pass"), 2);
}

TEST(a_refused_matrix_leaves_the_rest_of_its_batch) {
  const outcome ran =
      on_cpu(0, "check smoke -f eigen,eigvec -i reference -a type=f32 -a matrix=overflow "
                "-a batch=6 -a n=10 -o result.json");
  assert_true(count_cases(ran, "eigen/", "pass") > 0 && count_cases(ran, "eigvec/", "pass") > 0);
  FOR_EACH_CASE (item, ran) /* every third matrix overflows */
    assert_near(number_at(item, "facts.eigenvalues"), 40, 0);
}

TEST(a_plugin_that_knows_no_batches_is_skipped_on_them) {
  const outcome ran =
      on_cpu(0, "check --plugin $BUILD/tests/mutants/eigen.so -i cpu-right -f eigen "
                "-a type=f32 -a matrix=random -a batch=1,2 -a n=5 -o result.json");
  assert_true(count_cases(ran, "cpu-right", "pass") > 0);
  assert_true(count_cases(ran, "batch=2", "skip") > 0);
  assert_int_equal(count_cases(ran, "batch=2", "pass"), 0);
}

typedef outcome runner(int code, const char *pattern, ...);

static void check_matrix(runner *run, const char *path, const char *options, size_t impls) {
  const outcome ran = run(0, "check -f eigvec --input '%s' %s -o result.json", path, options);
  assert_int_equal(count_cases(ran, "type=f32", "pass"), impls);
  assert_int_equal(count_cases(ran, "type=f64", "pass"), impls);
}

/* For large matrices, where all the vectors would take minutes. */
#define LOWEST " -a select=index -a count=30"

static void check_on_the_cpu(const char *path, uint64_t n) {
  check_matrix(on_cpu, path, n > 300 ? "-i reference" LOWEST : "-i reference", 1);
}

static void check_on_the_gpu(const char *path, uint64_t n) {
  if (n <= 1000) {
    check_matrix(on_gpu, path, "-i classic,tuned", 2);
  } else {
    check_matrix(on_gpu, path, "-i classic" LOWEST, 1);
    check_matrix(on_gpu, path, "-i tuned", 1);
  }
}

static void for_each_public_matrix(void (*check)(const char *path, uint64_t n)) {
  glob_t found;
  assert_int_equal(glob(data_file("tridiagonal/*.dat"), 0, NULL, &found), 0);
  for (size_t file = 0; file < found.gl_pathc; file++) {
    wm_error error;
    uint64_t n = 0;
    kept(read_matrix(found.gl_pathv[file], &n, &error));
    check(found.gl_pathv[file], n);
  }
  globfree(&found);
}

TEST(the_public_matrices_pass_on_the_cpu) { for_each_public_matrix(check_on_the_cpu); }

TEST(the_public_matrices_pass_on_the_gpu) {
  need_gpu();
  for_each_public_matrix(check_on_the_gpu);
}

RUN_TESTS(T(a_chain_gives_its_sines_one_to_a_row),
          T(a_matrix_file_runs_eigen_unless_eigvec_is_named),
          T(a_refused_matrix_leaves_the_rest_of_its_batch),
          T(a_plugin_that_knows_no_batches_is_skipped_on_them),
          T(the_public_matrices_pass_on_the_cpu), T(the_public_matrices_pass_on_the_gpu))
