#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>

#include "harness/worker/trial.h"

bool verify_intact(trial *self) {
  wm_error error;
  return arena_intact(&self->buffers, self->step->in, &error) ||
         trial_stop(self, "fail", "%s", error.text);
}

static void compare_outputs(trial *self, wm_verdict *verdict) {
  const wm_family *const family = &self->request->spec.family->table;
  self->got = self->gpu ? self->bench->data.got : self->buffers.data;
  const wm_views views = {self->step->in, self->step->want, self->got};
  *verdict = (wm_verdict){.peer = self->request->spec.impl->flags & WM_PEER};
  FOR_EACH_BUFFER (i, &self->c) {
    if (!is_written(&self->c.buffers[i]))
      continue;
    if (self->gpu)
      self->buffers.space->download(self->got[i], self->buffers.data[i],
                                    self->buffers.part[i].bytes);
    if (!family->compare)
      wm_compare_exact(&self->c, &views, i, verdict);
  }
  if (family->compare)
    family->compare(&self->c, &views, verdict);
}

/* Whole numbers in full, and others with the digits that tell two floats, or two doubles, apart. */
static char *show_number(long double value) {
  if (value == floorl(value) && fabsl(value) < 0x1p64L)
    return format("%.0Lf", value);
  return format("%.*Lg", (long double)(float)value == value ? 9 : 17, value);
}

static void add_number(cJSON *object, const char *key, long double value) {
  if (value > 1e15L && value < 0x1p64L && value == floorl(value))
    json_add_whole(object, key, (uint64_t)value);
  else
    json_add_real(object, key, (double)value);
}

static bool fail_verdict(trial *self, const char *when) {
  const wm_tally *const tally = &self->verdict.tally;
  cJSON *const failure = cJSON_AddObjectToObject(self->result, "failure");
  cJSON_AddStringToObject(failure, "buffer", self->verdict.buffer);
  json_add_whole(failure, "index", tally->index);
  add_number(failure, "value", tally->value);
  add_number(failure, "expected", tally->expected);
  json_add_real(failure, "bound", tally->bound);
  json_add_whole(failure, "wrong", tally->wrong);
  char *const value = show_number(tally->value), *const expected = show_number(tally->expected);
  trial_stop(self, "fail",
             "%s %s: %s[%" PRIu64 "] is %s, expected %s within %.3g; %" PRIu64 " wrong",
             tally->what, when, self->verdict.buffer, tally->index, value, expected, tally->bound,
             tally->wrong);
  free(value);
  free(expected);
  return false;
}

bool verify(trial *self, const char *when) {
  trial_stage(self, "check");
  const double start_s = now_s();
  if (!verify_intact(self))
    return false;
  self->checked_digest = arena_output_digest(&self->buffers);
  compare_outputs(self, &self->verdict);
  self->check_s = now_s() - start_s;
  if (self->verdict.buffer)
    return fail_verdict(self, when);
  tally_keep_worst(&self->worst, self->verdict.tally.worst_error, self->verdict.tally.worst_bound);
  return trial_settle(self);
}

void diagnose(trial *self) {
  const wm_error symptom = self->reason;
  const char *cause = NULL;
  arena_reset(&self->buffers, self->poison);
  if (arena_output_digest(&self->buffers) == self->checked_digest) {
    cause = "nothing was written";
  } else {
    wm_verdict zeroed, poisoned;
    self->poison = 0;
    if (!trial_call(self))
      return;
    compare_outputs(self, &zeroed);
    self->poison = POISON;
    if (zeroed.buffer || !trial_call(self))
      return;
    compare_outputs(self, &poisoned);
    cause = poisoned.buffer ? "it is right only if the output starts as zeros"
                            : "later calls are right, so it may rely on what its workspace held";
  }
  trial_stop(self, "fail", "%s: %s", cause, symptom.text);
}

bool fail_side_stream(trial *self, const char *evidence) {
  return trial_stop(self, "fail", "work on another stream would be timed short: %s", evidence);
}

static int by_address(const void *a, const void *b) {
  return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

bool verify_streams(trial *self) {
  if (!self->gpu || self->bench->under)
    return true;
  const wm_impl *const impl = self->request->spec.impl;
  trial_stage(self, "probe");
  const bool patient = !tfind(impl, &self->bench->synchronising, by_address);
  const stream_use use =
      self->gpu->probe(&self->work, self->buffers.outputs, self->buffers.output_count + 1, patient);
  if (!trial_settle(self))
    return false;
  if (use.early)
    return fail_side_stream(self, "memory was written before the caller's stream reached the call");
  if (use.late)
    return fail_side_stream(self, "memory was written after the caller's stream had finished");
  if (use.synchronises)
    must(tsearch(impl, &self->bench->synchronising, by_address));
  self->gated = !use.synchronises;
  return true;
}
