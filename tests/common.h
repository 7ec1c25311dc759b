/* What the tests share. They run in a scratch folder; tests/run.sh sets the environment. */
#ifndef WARPMARK_TESTS_COMMON_H
#define WARPMARK_TESTS_COMMON_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#include <cmocka.h>

#include "support/json.h"

#define TEST(name) static void name(void **state __attribute__((unused)))
#define RUN_TESTS(...)                                                                             \
  int main(void) {                                                                                 \
    const struct CMUnitTest tests[] = {__VA_ARGS__};                                               \
    if (getenv("TEST_FILTER"))                                                                     \
      cmocka_set_test_filter(getenv("TEST_FILTER"));                                               \
    return cmocka_run_group_tests_name(__FILE__, tests, NULL, NULL);                               \
  }
#define T(name) cmocka_unit_test_setup(name, begin_test)
int begin_test(void **state);

/* Each lasts until the program ends. */
void *kept(void *allocation) __attribute__((returns_nonnull));
#define TEXT(...) ((char *)kept(format(__VA_ARGS__)))
#define ARRAY(type, count) ((type *)kept(allocate((count), sizeof(type))))

typedef struct {
  int code;
  const char *printed; /* standard output, then standard error */
  const cJSON *json;   /* result.json, if the command wrote it */
} outcome;

/* Runs a shell command, in which `warpmark` is the program under test and $BUILD its folder. It
 * sees a GPU only after the test has called need_gpu, since a process that opens the card holds up
 * the others on it. */
outcome shell(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
/* Runs `warpmark ARGUMENTS` and requires an exit code. on_cpu hides any GPU; on_gpu skips without
 * one. */
outcome on_cpu(int code, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
outcome on_gpu(int code, const char *pattern, ...) __attribute__((format(printf, 2, 3)));

/* It waits while the tests that need an idle card run, so a program's GPU tests should come last.
 */
void need_gpu(void);
/* For a GPU test that takes about a minute, and so runs only with WARPMARK_TEST_LONG. */
void need_long_run(void);
void need_program(const char *name);
/* The path of a public data file. Skips the test without WARPMARK_DATA. */
const char *data_file(const char *name);

void write_file(const char *path, const char *text);
/* NULL if there is no such file. */
char *read_file(const char *path, size_t *size);
/* A shape that starts with F is in Fortran's order. */
void write_npy(const char *path, const char *dtype, const char *shape, const void *data,
               size_t bytes);
/* The array in a .npy file, after requiring that its header has this text. */
const void *read_npy(const char *path, const char *header, size_t *bytes);

/* Follows keys and indices separated by dots: "cases.0.time". NULL if one is missing. */
const cJSON *at(const cJSON *json, const char *path);
double number_at(const cJSON *json, const char *path);
const char *text_at(const cJSON *json, const char *path);
/* The first case whose id contains the text. */
const cJSON *case_with(outcome ran, const char *id_part);
/* Whether the case is of one of the library's own algorithms. */
bool is_ours(const cJSON *item);
size_t count_cases(outcome ran, const char *id_part, const char *status);
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define FOR_EACH_CASE(item, ran)                                                                   \
  for (const cJSON *item = at((ran).json, "cases.0"); item; (item) = (item)->next)

// NOLINTEND(bugprone-macro-parentheses)

void assert_contains_at(const char *text, const char *part, const char *file, int line);
void assert_near_at(double value, double expected, double bound, const char *file, int line);
#define assert_contains(text, part) assert_contains_at(text, part, __FILE__, __LINE__)
#define assert_near(value, expected, bound)                                                        \
  assert_near_at((double)(value), (double)(expected), (double)(bound), __FILE__, __LINE__)

/* Requires the verdicts that tests/plugins/faults.h should get, from a run at n = 1000. */
extern const char PLANTED_NAMES[];
void assert_planted_faults_caught(outcome ran);
void assert_case(outcome ran, const char *impl, const char *status, const char *reason_part);

#endif
