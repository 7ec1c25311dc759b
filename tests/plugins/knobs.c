/* A family on the CPU whose implementations have knobs, and take a time that is known in advance.
 */
#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <warpmark/kit.h>
#include <warpmark/knobs.h>

/* The edge sizes are small, and take no time. */
enum { LEAST_TIMED_N = 100, SMALL_N = 1000 };

static const wm_axis_spec AXES[] = {
    {sizeof(wm_axis_spec), "n", .initial = SMALL_N, .flags = WM_AXIS_SIZE, .check_sizes = "1,7,8"},
    {0}};

static bool describe(wm_task *task, wm_error *error) {
  (void)error;
  wm_add_buffer(task, "in", WM_INPUT, WM_I16, task->n);
  wm_add_buffer(task, "out", WM_OUTPUT, WM_I16, task->n);
  wm_set_work(task, task->n, 2 * task->n * sizeof(int16_t));
  return true;
}

static void generate(const wm_task *task) { wm_generate_whole(task, "in", 0, 1000); }

static int negate_first(const wm_task *task, uint64_t count) {
  const int16_t *const in = wm_data(task, "in");
  int16_t *const out = wm_data(task, "out");
  for (uint64_t i = 0; i < count; i++)
    out[i] = (int16_t)(-2 - in[i]);
  return 0;
}

static int negate(const wm_task *task) { return negate_first(task, task->n); }

static double clock_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int negate_within(const wm_task *task, uint64_t count, double us) {
  const double end_us = clock_us() + (task->n < LEAST_TIMED_N ? 0 : us);
  negate_first(task, count);
  while (clock_us() < end_us) {
  }
  return 0;
}

/* ---- A few settings, of which the fastest are all wrong in some way ---- */

enum {
  PLAIN,
  FOR_SMALL,
  FOR_LARGE,
  FOR_BOTH,
  WRONG,
  CRASHES,
  FAILS_TO_LAUNCH,
  WRONG_AT_EDGES,
  INVALID
};

static int few(const wm_task *task) {
  const bool small = task->n <= SMALL_N;
  switch (wm_knob(task, "way")) {
  case PLAIN:
    return negate_within(task, task->n, 400);
  case FOR_SMALL:
    return negate_within(task, task->n, small ? 100 : 300);
  case FOR_LARGE:
    return negate_within(task, task->n, small ? 300 : 100);
  case FOR_BOTH:
    return negate_within(task, task->n, 140);
  case WRONG:
    return negate_first(task, task->n - 1);
  case FAILS_TO_LAUNCH:
    return 1;
  case WRONG_AT_EDGES:
    return negate_first(task, task->n - task->n % 8);
  default:
    abort();
  }
}

static const char *few_rule(const wm_task *task) {
  return wm_knob(task, "way") == INVALID ? "that way is not valid" : NULL;
}

/* ---- 720 settings, of which 630 are valid. The best is 256, 6, 3 and 1, and the next is 3%
 * slower. ---- */

/* A file named "disturb" spoils one try of the best setting: its calls until another setting runs.
 */
static bool is_disturbed(bool is_best) {
  static bool disturbed;
  disturbed = is_best && (disturbed || unlink("disturb") == 0);
  return disturbed;
}

static int many(const wm_task *task) {
  /* On a busy machine, reading the knobs can take longer than the 3%. */
  const double start_us = clock_us();
  const int threads = wm_knob(task, "threads");
  const int items = wm_knob(task, "items");
  const double tile = fabs(log2(threads * items / 1536.0));
  const double block = fabs(log2(threads / 256.0));
  const int stages = abs(wm_knob(task, "stages") - 3);
  const bool misfit = wm_knob(task, "vector") && items % 2;
  const double slowness = 1 + 0.2 * tile + 0.04 * block + 0.03 * stages +
                          (wm_knob(task, "vector") ? 0 : 0.1) + (misfit ? 0.4 : 0);
  const double us = is_disturbed(slowness == 1) ? 400 : 200 * slowness;
  return negate_within(task, task->n, us - (clock_us() - start_us));
}

static const char *many_rule(const wm_task *task) {
  return wm_knob(task, "threads") * wm_knob(task, "items") > 5120 ? "the tile is too large" : NULL;
}

#define THREADS 128, 32, 64, 256, 512, 1024

void wm_plugin_register(wm_registry *registry) {
  wm_add_family(registry,
                &(wm_family_spec){sizeof(wm_family_spec), "negate", .axes = AXES,
                                  .describe = describe, .generate = generate, .reference = negate});
  const char *const other_knobs = getenv("FEW_KNOBS");
  wm_add_impl(registry, &(wm_impl_spec){sizeof(wm_impl_spec), "negate", "few", few, WM_ON_HOST,
                                        .unsupported = few_rule,
                                        .knobs = other_knobs ? other_knobs : "way=0..8:+1"});
  wm_add_impl(registry,
              &(wm_impl_spec){
                  sizeof(wm_impl_spec), "negate", "many", many, WM_ON_HOST,
                  .unsupported = many_rule,
                  .knobs = WM_KNOB(threads, THREADS) "items=1..12:+1 stages=1..5:+1 vector=0,1"});
}
