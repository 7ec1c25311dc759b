/* The driver's state while it runs a plan. */
#ifndef WARPMARK_HARNESS_SESSION_H
#define WARPMARK_HARNESS_SESSION_H

#include "harness/plan/plan.h"
#include "harness/run/journal.h"
#include "harness/run/link.h"

typedef struct {
  const options *given;
  bool timing;
  plan cases;
  worker_link link;
  journal log;
  exit_code stopped; /* not EXIT_OK once the run cannot go on */
  wm_error why;
  double shrink_s; /* the time spent so far on looking for smaller failures */
} session;

/* Runs one case in the worker, which it replaces if need be. `first` asks for the launch details
 * and the dump. NULL if the run has stopped. */
cJSON *session_try(session *self, const case_spec *spec, bool first);

bool has_status(const cJSON *result, const char *status);

/* Adds `reproduce` to a failed case: a command for the smallest failing size that it can find. */
void add_reproducer(session *self, const case_spec *spec, cJSON *result);

#endif
