#include "tests/common.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

void *kept(void *allocation) {
  static void **all;
  static size_t count;
  all = grow((void *)all, count, sizeof *all);
  all[count++] = must(allocation);
  return allocation;
}

void write_file(const char *path, const char *text) {
  FILE *const file = must(fopen(path, "wb"));
  fputs(text, file);
  assert_int_equal(fclose(file), 0);
}

char *read_file(const char *path, size_t *size) {
  FILE *const file = fopen(path, "rb");
  if (!file)
    return NULL;
  fseek(file, 0, SEEK_END);
  const size_t length = (size_t)ftell(file);
  fseek(file, 0, SEEK_SET);
  char *const text = ARRAY(char, length + 1);
  assert_int_equal(fread(text, 1, length, file), length);
  fclose(file);
  if (size)
    *size = length;
  return text;
}

void write_npy(const char *path, const char *dtype, const char *shape, const void *data,
               size_t bytes) {
  FILE *const file = must(fopen(path, "wb"));
  const char *const header = TEXT("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", dtype,
                                  *shape == 'F' ? "True" : "False", shape + (*shape == 'F'));
  fprintf(file, "\x93NUMPY%c%c%c%c%s", 1, 0, (int)strlen(header), 0, header);
  assert_int_equal(fwrite(data, 1, bytes, file), bytes);
  assert_int_equal(fclose(file), 0);
}

const void *read_npy(const char *path, const char *header, size_t *bytes) {
  size_t size = 0;
  char *const file = read_file(path, &size);
  if (!file || size < 64 || memcmp(file, "\x93NUMPY\1\0", 8) != 0) {
    fail_msg("%s is missing or no .npy file", path);
    abort();
  }
  const size_t start = 10U + (unsigned char)file[8] + (size_t)256 * (unsigned char)file[9];
  assert_int_equal(start % 64, 0);
  assert_int_equal(file[start - 1], '\n');
  file[start - 1] = '\0';
  assert_contains(file + 10, header);
  *bytes = size - start;
  return file + start;
}

static bool test_uses_gpu;

int begin_test(void **state __attribute__((unused))) {
  test_uses_gpu = false;
  return 0;
}

static outcome run_shell(const char *command) {
  unlink("result.json");
  /* The card is the scarcer thing, so the commands that use it get the cores first. */
  const char *const start =
      test_uses_gpu ? "" : "export CUDA_VISIBLE_DEVICES=; renice -n 10 -p $$ >/dev/null 2>&1; ";
  // NOLINTNEXTLINE(cert-env33-c)
  const int status = system(TEXT("%s(%s) >stdout.txt 2>stderr.txt", start, command));
  outcome ran = {WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                 TEXT("%s%s", read_file("stdout.txt", NULL), read_file("stderr.txt", NULL)), NULL};
  /* A worker's exit code goes unseen, so a sanitizer's finding there shows only in the text. */
  if (strstr(ran.printed, "Sanitizer:") || strstr(ran.printed, "runtime error:"))
    fail_msg("%s\n%s", command, ran.printed);
  const char *const result = read_file("result.json", NULL);
  if (result) {
    cJSON *const json = cJSON_Parse(result);
    assert_non_null(json);
    ran.json = kept(json);
  }
  return ran;
}

#define FORMATTED(text, pattern)                                                                   \
  char *text = NULL;                                                                               \
  va_list args;                                                                                    \
  va_start(args, pattern);                                                                         \
  assert_true(vasprintf(&(text), pattern, args) >= 0);                                             \
  va_end(args);                                                                                    \
  kept(text)

outcome shell(const char *pattern, ...) {
  FORMATTED(command, pattern);
  return run_shell(command);
}

static outcome run_warpmark(const char *prefix, int code, const char *arguments) {
  const outcome ran = shell("%s warpmark %s", prefix, arguments);
  if (ran.code != code) {
    fputs(ran.printed, stderr);
    fail_msg("warpmark %s: exit code %d, expected %d", arguments, ran.code, code);
  }
  return ran;
}

outcome on_cpu(int code, const char *pattern, ...) {
  FORMATTED(arguments, pattern);
  return run_warpmark("CUDA_VISIBLE_DEVICES=", code, arguments);
}

outcome on_gpu(int code, const char *pattern, ...) {
  FORMATTED(arguments, pattern);
  need_gpu();
  return run_warpmark("", code, arguments);
}

/* tests/run.sh holds a lock on this file while the tests that need an idle card run. */
static void wait_for_card(void) {
  const char *const path = getenv("WARPMARK_TEST_CARD_LOCK");
  if (!path)
    return;
  const int lock = open(path, O_RDONLY);
  assert_int_equal(flock(lock, LOCK_SH), 0);
  close(lock);
}

void need_gpu(void) {
  const char *const present = getenv("WARPMARK_TEST_GPU");
  if (!present || !*present)
    skip();
  wait_for_card();
  test_uses_gpu = true;
}

void need_long_run(void) {
  const char *const wanted = getenv("WARPMARK_TEST_LONG");
  if (!wanted || !*wanted)
    skip();
}

void need_program(const char *name) {
  if (shell("command -v %s", name).code != 0)
    skip();
}

const char *data_file(const char *name) {
  const char *const folder = getenv("WARPMARK_DATA");
  if (!folder || !*folder)
    skip();
  return TEXT("%s/%s", folder, name);
}

const cJSON *at(const cJSON *json, const char *path) {
  for (char *rest = TEXT("%s", path); json && rest;) {
    const char *const key = strsep(&rest, ".");
    json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(key, NULL, 10))
                               : cJSON_GetObjectItemCaseSensitive(json, key);
  }
  return json;
}

double number_at(const cJSON *json, const char *path) {
  return cJSON_GetNumberValue(at(json, path));
}

const char *text_at(const cJSON *json, const char *path) {
  const char *const text = cJSON_GetStringValue(at(json, path));
  return text ? text : "";
}

const cJSON *case_with(outcome ran, const char *id_part) {
  FOR_EACH_CASE (item, ran)
    if (strstr(json_text(item, "id"), id_part))
      return item;
  fail_msg("no case has '%s' in its id", id_part);
  return NULL;
}

bool is_ours(const cJSON *item) {
  return position_in("classic,tuned", json_text(item, "impl")) >= 0;
}

size_t count_cases(outcome ran, const char *id_part, const char *status) {
  size_t count = 0;
  FOR_EACH_CASE (item, ran)
    count +=
        strstr(json_text(item, "id"), id_part) && strcmp(json_text(item, "status"), status) == 0;
  return count;
}

void assert_contains_at(const char *text, const char *part, const char *file, int line) {
  if (text && strstr(text, part))
    return;
  print_error("'%s' is not in:\n%s\n", part, text ? text : "(nothing)");
  _fail(file, line);
}

void assert_near_at(double value, double expected, double bound, const char *file, int line) {
  if (value == expected || fabs(value - expected) <= bound)
    return;
  print_error("%.17g is not within %g of %.17g\n", value, bound, expected);
  _fail(file, line);
}

void assert_case(outcome ran, const char *impl, const char *status, const char *reason_part) {
  const cJSON *const item = case_with(ran, TEXT("/%s/", impl));
  assert_contains(TEXT("%s is %s: %s", impl, json_text(item, "status"), json_text(item, "reason")),
                  TEXT("is %s:", status));
  assert_contains(json_text(item, "reason"), reason_part);
  if (strcmp(status, "pass") != 0)
    assert_null(at(item, "time"));
}

const char PLANTED_NAMES[] =
    "right,zeros,nothing,drops_last,past_end,before_start,past_workspace,changes_input,"
    "needs_zeroed_output,needs_zeroed_workspace,first_call_only,third_call_wrong,cached,wrong_from_"
    "100";

void assert_planted_faults_caught(outcome ran) {
  static const char *const REASONS[][2] = {
      {"zeros", "wrong value in the first call: out[1] is 0, expected"},
      {"nothing", "nothing was written"},
      {"drops_last", "out[999] is 4294967295"},
      {"past_end", "a write past the end of a buffer: out[1000]"},
      {"before_start", "a write before the start of a buffer: out[-1]"},
      {"past_workspace", "a write past the end of a buffer: workspace[4008]"},
      {"changes_input", "an input was changed: in[7]"},
      {"needs_zeroed_output", "right only if the output starts as zeros"},
      {"needs_zeroed_workspace", "may rely on what its workspace held"},
      {"first_call_only", "in a repeated call"},
      {"third_call_wrong", "in a repeated call"},
      {"cached", "on fresh inputs"},
      {"wrong_from_100", "901 wrong"}};
  assert_case(ran, "right", "pass", "");
  for (size_t i = 0; i < COUNT_OF(REASONS); i++)
    assert_case(ran, REASONS[i][0], "fail", REASONS[i][1]);
  assert_contains(json_text(case_with(ran, "/wrong_from_100/"), "reproduce"), " -a n=100 ");
}
