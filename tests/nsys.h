/* What the tests of Nsight Systems share. */
#ifndef WARPMARK_TESTS_NSYS_H
#define WARPMARK_TESTS_NSYS_H

#include "harness/run/nsys.h"
#include "tests/common.h"

static inline const char *need_nsys(void) {
  wm_error error;
  need_gpu();
  char *const nsys = find_nsys(NULL, &error);
  if (!nsys)
    skip();
  return kept(nsys);
}

static inline double sum_of(const profile_sums *sums, const char *range, double *launches) {
  for (size_t i = 0; i < sums->count; i++)
    if (strcmp(sums->ranges[i].name, range) == 0) {
      *launches = sums->ranges[i].launches;
      return sums->ranges[i].us;
    }
  fail_msg("nsys has no range %s", range);
  return 0;
}

#endif
