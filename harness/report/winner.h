/* Which implementation is fastest, and on which input the implementations are compared. */
#ifndef WARPMARK_HARNESS_REPORT_WINNER_H
#define WARPMARK_HARNESS_REPORT_WINNER_H

#include "harness/results/file.h"

/* The cases that differ only in their implementation. */
typedef struct {
  const result_case *begin;
  const result_case *end;
} input_cases;

input_cases input_of(const result_file *result, const result_case *row);

/* The fastest other implementation on a row's input, or NULL. `host_only` looks at CPU ones alone.
 */
const result_case *best_rival(const result_file *result, const result_case *row, bool host_only);

/* The implementation that is fastest on most inputs. It is a GPU's, if any of those was timed. */
typedef struct {
  /* Its case at the largest size that a peer ran too or, failing that, any rival. It is NULL if
   * nothing was timed, and so is the next. */
  const result_case *compared;
  /* The case that the reader can improve. It is that one, unless that is a peer's or the
   * reference's. Then it is the fastest of the others on that input. */
  const result_case *subject;
  size_t wins;
  size_t inputs;
} winner;

/* Among the cases of a family or a variant. */
winner winner_of(const result_file *result, const result_case *begin, const result_case *end);

#endif
