/* Sums over a case's launches and ranges. Times leave out what a launch overlapped with earlier
 * ones, so that they add up to no more than the call. */
#ifndef WARPMARK_HARNESS_LAUNCHES_H
#define WARPMARK_HARNESS_LAUNCHES_H

#include "harness/results/result.h"

typedef struct {
  const char *name;
  const result_launch *first;
  const result_launch *longest; /* for one launch, where an entry stands for several */
  double us;
  double launches;
  double dram_bytes; /* NaN unless they were counted */
} kernel_total;

typedef struct {
  kernel_total *items; /* in the order of their first launch; for the caller to free */
  size_t count;
} kernel_list;

kernel_list kernel_totals(const result_case *row);
const kernel_total *find_kernel(const kernel_list *list, const char *name);
double count_launches(const result_case *row);
/* The mean theoretical occupancy of its launches, weighted by their time, or NaN. */
double mean_occupancy(const result_case *row);

/* The counter_error of a case that the quick pass did not reach, which is no fault. */
#define QUICK_COUNTERS_SPENT "the time for --quick-counters was spent; --counters has no limit"

/* Of the launches that have counters, the one that adds most to the call's time, or NULL. */
const result_launch *longest_counted_launch(const result_case *row);
/* What all its launches read from and wrote to DRAM, or NaN unless each of them was counted. */
double dram_bytes_of(const result_case *row);
/* Those bytes over the least that the call must move, or NaN. */
double dram_ratio_of(const result_case *row);

/* Of all ranges with this name. */
double range_us(const result_case *row, const char *name);
/* NULL for an outermost range. */
const result_range *parent_range(const result_case *row, const result_range *range);
bool range_is_within(const result_case *row, const result_range *range, const result_range *outer);

typedef struct {
  const char *name;
  double us;
} phase;

typedef struct {
  phase *items; /* for the caller to free */
  size_t count;
  double total_us;
} phase_list;

/* The kernels' time by innermost range, in the order of their launches. Past `most`, which is at
 * least 1, the rest is one phase. */
phase_list phases_of(const result_case *row, size_t most);

#endif
