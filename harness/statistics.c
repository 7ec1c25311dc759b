#include "harness/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/base.h"

static int ascending(const void *a, const void *b) {
  const double left = *(const double *)a, right = *(const double *)b;
  return (left > right) - (left < right);
}

double quantile(const double *values, size_t count, double share) {
  if (count == 0)
    return (double)NAN;
  double *const sorted = memcpy(allocate(count, sizeof *values), values, count * sizeof *values);
  qsort(sorted, count, sizeof *sorted, ascending);
  const double position = share * (double)(count - 1);
  const size_t below = (size_t)position, above = min_u64(below + 1, count - 1);
  const double value = sorted[below] + (sorted[above] - sorted[below]) * (position - (double)below);
  free(sorted);
  return value;
}

double median(const double *values, size_t count) { return quantile(values, count, 0.5); }

bool enough_samples(const double *values, size_t count, double spent_s) {
  enum { FEWEST = 3, FEWEST_IF_STABLE = 11 };
  const double budget_s = 0.25, tolerance = 0.0025;
  if (count >= MAX_SAMPLES || (count >= FEWEST && spent_s >= budget_s))
    return true;
  if (count < FEWEST_IF_STABLE)
    return false;
  /* The half-width of a 95% interval for the median, as in a notched box plot. */
  const double spread = quantile(values, count, 0.75) - quantile(values, count, 0.25);
  return 1.58 * spread / sqrt((double)count) <= tolerance * median(values, count);
}
