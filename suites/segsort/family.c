/* The segsort family: each segment of an array sorted on its own, stably, with sort's options. */
#include <math.h>

#include "reference/segsort.h"
#include "suites/sort/options.h"
#include "support/base.h"

/* The choices of `lengths`. */
typedef enum { EQUAL, MIXED, POWER, GAPS, GIANT } length_rule;

/* The purpose of the key that draws the lengths. The keys and values have purpose 0. */
enum { FOR_LENGTHS = 1 };

static const wm_axis_spec AXES[] = {SORT_AXES(NULL, NULL),
                                    {sizeof(wm_axis_spec), "length", "the mean length of a segment",
                                     .initial = 128, .low = 1, .high = (double)WM_SEGSORT_MAX_N},
                                    {sizeof(wm_axis_spec), "lengths",
                                     "all the same, even up to twice the mean, a power law, mostly "
                                     "empty, or one with 60% of the keys",
                                     .choices = "equal,mixed,power,gaps,giant"},
                                    {0}};

/* `gaps` has two more, for the empty ones at its ends. */
static uint64_t segment_count(const wm_task *task) {
  const uint64_t filled = max_u64(1, ceil_div(task->n, (uint64_t)wm_number(task, "length")));
  return filled + (wm_is(task, "lengths", "gaps") ? 2 : 0);
}

static wm_segsort_args segsort_arguments(const wm_task *task) {
  const wm_sort_ex_args sort = sort_arguments(task);
  return (wm_segsort_args){.size = sizeof(wm_segsort_args),
                           .type = sort.type,
                           .order = sort.order,
                           .value_kind = sort.value_kind,
                           .ignored_low_bits = sort.ignored_low_bits,
                           .ignored_high_bits = sort.ignored_high_bits,
                           .n = sort.n,
                           .segments = segment_count(task),
                           .offsets = wm_data(task, "offsets"),
                           .keys = sort.keys,
                           .values = sort.values,
                           .sorted_keys = sort.sorted_keys,
                           .sorted_values = sort.sorted_values};
}

void wm_segsort_args_for(const wm_task *task, wm_segsort_args *args) {
  const wm_segsort_args filled = segsort_arguments(task);
  fill_record(args, &filled, sizeof filled);
}

static bool describe(wm_task *task, wm_error *error) {
  const uint64_t offsets = segment_count(task) + 1;
  if (task->n > WM_SEGSORT_MAX_N || segment_count(task) > WM_SEGSORT_MAX_N)
    wm_skip(task, "too large: there are at most 2^31 - 1 keys, and as many segments");
  wm_add_buffer(task, "offsets", WM_INPUT, WM_U32, offsets);
  return describe_keys_and_values(task, offsets * sizeof(uint32_t), error);
}

/* Segments share the keys in proportion to their weights. Some weight is always positive. */
static double weight_of(length_rule rule, uint64_t key, uint64_t segment, uint64_t segments) {
  const double unit = 1 - wm_random_unit(key, segment); /* never zero */
  switch (rule) {
  case POWER: /* the odds of a length above x fall as x^(-4/3) */
    return 1 / (sqrt(unit) * sqrt(sqrt(unit)));
  case GAPS: {
    const bool is_end = segment == 0 || segment + 1 == segments;
    return segment == 1 || (!is_end && wm_random(key + 1, segment) % 4 == 0) ? unit : 0;
  }
  case GIANT: /* the others weigh a half on average */
    return segment == key % segments ? 0.75 * (double)segments : unit;
  default:
    return unit;
  }
}

/* The fresh step has other lengths, even where the timed ones are equal, so an implementation
 * must read the offsets in each call. */
static void generate_offsets(const wm_task *task) {
  const uint64_t segments = segment_count(task);
  const length_rule rule = (length_rule)wm_choice_position(task, "lengths");
  const uint64_t key = wm_task_key(task, FOR_LENGTHS);
  uint32_t *const offsets = wm_data(task, "offsets");
  offsets[segments] = (uint32_t)task->n;
  if (rule == EQUAL && task->step == 0) {
    const uint64_t length = (uint64_t)wm_number(task, "length");
    for (uint64_t s = 0; s < segments; s++)
      offsets[s] = (uint32_t)(s * length);
    return;
  }
  double total = 0;
  for (uint64_t s = 0; s < segments; s++)
    total += weight_of(rule, key, s, segments);
  double before = 0;
  for (uint64_t s = 0; s < segments; s++) {
    offsets[s] = (uint32_t)(before / total * (double)task->n);
    before += weight_of(rule, key, s, segments);
  }
}

static void generate(const wm_task *task) {
  generate_offsets(task);
  generate_keys_and_values(task);
}

static int reference(const wm_task *task) {
  const wm_segsort_args args = segsort_arguments(task);
  segsort_reference(&args);
  return 0;
}

const wm_family_spec SEGSORT_FAMILY = {.size = sizeof(wm_family_spec),
                                       .name = "segsort",
                                       .help = "stable sort of each segment of an array",
                                       .axes = AXES,
                                       .describe = describe,
                                       .generate = generate,
                                       .reference = reference,
                                       .extensions = ".npy",
                                       .files = "keys,values",
                                       .load = load_keys_and_values,
                                       .item = "keys"};

#if WM_CUDA
static int run_library(const wm_task *task) {
  const wm_segsort_args args = segsort_arguments(task);
  return (int)wm_segsort(algorithm_of(task), &args, task->workspace, task->stream);
}

static size_t library_bytes(const wm_task *task) {
  return wm_segsort_workspace_bytes(algorithm_of(task), wm_type_of(task, "type"), task->n);
}
#endif

/* forms.cuh says why it has only some forms. */
static const char *cub_unsupported(const wm_task *task) {
  const bool ascending = wm_is(task, "order", "ascending");
  const bool built = wm_is(task, "values", "none") ? ascending && wm_is(task, "type", "u32")
                                                   : ascending || wm_is(task, "type", "f32");
  return built ? cub_sort_unsupported(task)
               : "it is built for ascending pairs, ascending u32 keys and descending f32 pairs";
}

void register_segsort(wm_registry *registry) {
  wm_add_family(registry, &SEGSORT_FAMILY);
  add_library_impls(registry, (wm_impl_spec){.family = "segsort",
                                             .run = WITH_CUDA(run_library),
                                             .flags = WM_REPRODUCIBLE,
                                             .workspace_bytes = WITH_CUDA(library_bytes)});
  add_builtin(registry, (wm_impl_spec){.family = "segsort",
                                       .name = "cub",
                                       .run = WITH_CUDA(segsort_cub_run),
                                       .flags = WM_PEER,
                                       .unsupported = cub_unsupported,
                                       .workspace_bytes = WITH_CUDA(segsort_cub_bytes),
                                       .set_up = WITH_CUDA(segsort_cub_set_up)});
}
