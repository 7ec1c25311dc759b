/* The checks on what a call did: its outputs, its inputs and its guards. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "harness/worker/isolation.h"
#include "harness/worker/place.h"
#include "harness/worker/trial.h"

/* Inexact outputs that differ from call to call are each compared until this much time has gone on
 * it. */
static const double RECHECK_BUDGET_S = 0.05;

bool verify_intact(trial *self) {
  wm_error error;
  return arena_intact(&self->buffers, self->step->in, &error) ||
         trial_stop(self, STATUS_FAIL, "%s", error.text);
}

/* It leaves the card to others. */
static void compare_outputs(trial *self, wm_verdict *verdict) {
  self->got = self->gpu ? self->bench->data.got : self->buffers.data;
  for (size_t i = 0; self->gpu && i < self->task.buffer_count; i++)
    if (is_written(&self->task.buffers[i]))
      self->buffers.space->download(self->got[i], self->buffers.data[i],
                                    self->buffers.regions[i].part.bytes);
  *verdict = (wm_verdict){.peer = self->impl->flags & WM_PEER,
                          .flushes = self->impl->flags & WM_FLUSHES_SUBNORMALS};
  leave_card(self);
  restore_float_modes();
  dataset_compare(&self->bench->data, self->step, self->got, verdict);
}

/* Whole numbers in full, and others with the digits that tell two floats, or two doubles, apart. */
static char *show_number(long double value) {
  if (value == floorl(value) && fabsl(value) < 0x1p64L)
    return format("%.0Lf", value);
  return format("%.*Lg", (long double)(float)value == value ? 9 : 17, value);
}

static bool fail_verdict(trial *self, const char *when) {
  const wm_tally *const tally = &self->verdict.tally;
  result_failure *const failure = &self->result->failure;
  self->result->has_failure = true;
  set_text(&failure->buffer, self->verdict.buffer);
  failure->index = tally->index;
  failure->value = tally->value;
  failure->expected = tally->expected;
  failure->bound = tally->bound;
  failure->wrong = tally->wrong;
  char *const place = place_failure(failure, &self->task);
  char *const value = show_number(tally->value);
  char *const expected = show_number(tally->expected);
  trial_stop(self, STATUS_FAIL, "%s %s: %s[%s] is %s, expected %s within %.3g; %" PRIu64 " wrong",
             tally->what, when, self->verdict.buffer, place, value, expected, tally->bound,
             tally->wrong);
  free(place);
  free(value);
  free(expected);
  return false;
}

bool verify(trial *self, const char *when) {
  harness_stage(self, "check");
  output_history *const seen = &self->seen;
  const double start_s = now_s();
  if (!verify_intact(self))
    return false;
  seen->last_digest = arena_output_digest(&self->buffers);
  compare_outputs(self, &self->verdict);
  seen->compare_s = now_s() - start_s;
  use_card(self);
  if (self->verdict.buffer)
    return fail_verdict(self, when);
  seen->right_digests[seen->right_count++ % MAX_RIGHT_DIGESTS] = seen->last_digest;
  tally_keep_worst(&self->worst, self->verdict.tally.worst_error, self->verdict.tally.worst_bound);
  return trial_settle(self);
}

/* An output with the digest of one that was compared is right too. */
static bool is_known_right(const trial *self) {
  const uint64_t digest = arena_output_digest(&self->buffers);
  for (size_t i = 0; i < min_u64(self->seen.right_count, MAX_RIGHT_DIGESTS); i++)
    if (self->seen.right_digests[i] == digest)
      return true;
  return false;
}

bool verify_again(trial *self, const char *when) {
  return is_known_right(self) ? verify_intact(self) : verify(self, when);
}

/* Rounding that varies makes every output new, and comparing them all could take far longer than
 * the timing. No other difference has that excuse. */
static bool may_pass_over(const trial *self) {
  const output_history *const seen = &self->seen;
  const bool first_difference = seen->right_count == 1;
  const bool exact = self->verdict.tally.worst_error == 0;
  return self->method->timing && !first_difference && !exact &&
         seen->recheck_s + seen->compare_s > RECHECK_BUDGET_S;
}

bool verify_repeat(trial *self, bool last) {
  if (is_known_right(self))
    return true;
  self->reproducible = false;
  if (!last && may_pass_over(self))
    return true;
  if (!verify(self, "in a repeated call"))
    return false;
  self->seen.recheck_s += self->seen.compare_s;
  return !(self->impl->flags & WM_REPRODUCIBLE) ||
         trial_stop(self, STATUS_FAIL,
                    "not reproducible: two calls on one input gave different bits");
}

bool is_right_from(trial *self, int byte, bool *failed) {
  trial_stage(self, "diagnose");
  self->poison = byte;
  *failed = !trial_call(self);
  if (*failed)
    return false;
  harness_stage(self, "check");
  wm_verdict verdict;
  compare_outputs(self, &verdict);
  use_card(self);
  return !verdict.buffer;
}

/* NULL if none of the common mistakes explains the wrong output. */
static const char *common_mistake(trial *self) {
  arena_reset(&self->buffers, self->poison);
  if (arena_output_digest(&self->buffers) == self->seen.last_digest)
    return "nothing was written";
  bool failed = false;
  if (!is_right_from(self, 0, &failed))
    return NULL;
  if (is_right_from(self, POISON, &failed))
    return "later calls are right, so it may rely on what its workspace held";
  return failed ? NULL : "it is right only if the output starts as zeros";
}

void diagnose(trial *self) {
  const char *const cause = common_mistake(self);
  if (cause)
    trial_stop(self, STATUS_FAIL, "%s: %s", cause, self->result->reason);
}
