#include "harness/statistics.h"
#include "harness/worker/trial.h"

enum { UNTIMED_REPEATS = 2, MAX_GATE_RETRIES = 3 };
/* Outputs that differ from call to call are each compared until this much time has gone on it. The
 * last call's is always compared. */
static const double RECHECK_BUDGET_S = 0.05;

typedef struct {
  double us[MAX_SAMPLES], enqueue_us[MAX_SAMPLES];
  size_t count;
  double spent_s, recheck_s;
} samples;

static sample time_call(trial *self) {
  if (self->gpu)
    return self->gpu->time(&self->work, self->gated, self->request->timing && self->bench->cold);
  self->work.reset(self);
  const double start_s = now_s();
  self->work.call(self);
  return (sample){.us = (now_s() - start_s) * 1e6};
}

/* An output with the digest of one that was compared is right too. */
static bool check_repeat(trial *self, samples *taken, bool last) {
  if (arena_output_digest(&self->buffers) == self->checked_digest)
    return true;
  const bool promised = self->request->spec.impl->flags & WM_REPRODUCIBLE;
  self->reproducible = false;
  if (!last && !promised && taken->recheck_s + self->check_s > RECHECK_BUDGET_S)
    return true;
  if (!verify(self, "in a repeated call"))
    return false;
  taken->recheck_s += self->check_s;
  return !promised ||
         trial_stop(self, "fail", "not reproducible: two calls on one input gave different bits");
}

static void record_time(const trial *self, const samples *taken) {
  cJSON *const time = cJSON_AddObjectToObject(self->result, "time"), *const round =
                                                                         cJSON_CreateArray();
  for (size_t i = 0; i < taken->count; i++)
    cJSON_AddItemToArray(round, json_microseconds(taken->us[i]));
  cJSON_AddItemToArray(cJSON_AddArrayToObject(time, "rounds_us"), round);
  const char *const device_method = self->gated ? "gated" : "ungated";
  cJSON_AddStringToObject(time, "method", self->gpu ? device_method : "host");
  if (self->gpu)
    cJSON_AddItemToObject(time, "enqueue_us",
                          json_microseconds(median(taken->enqueue_us, taken->count)));
}

bool take_samples(trial *self) {
  const bool timing = self->request->timing;
  samples taken = {0};
  int retries = 0;
  self->reproducible = true;
  /* The card idled during the first check, so one more call goes untimed. */
  trial_stage(self, "warm-up");
  if (timing && self->gpu) {
    time_call(self);
    if (!trial_settle(self) || !check_repeat(self, &taken, false))
      return false;
  }
  for (bool last = false; !last;) {
    trial_stage(self, "sample");
    const double start_s = now_s();
    const sample one = time_call(self);
    taken.spent_s += now_s() - start_s;
    if (!trial_settle(self))
      return false;
    if (one.gate_gave_up && ++retries == MAX_GATE_RETRIES) {
      self->gated = false;
      taken = (samples){0};
    }
    if (one.gate_gave_up)
      continue;
    taken.us[taken.count] = one.us;
    taken.enqueue_us[taken.count++] = one.enqueue_us;
    last = timing ? enough_samples(taken.us, taken.count, taken.spent_s)
                  : taken.count == UNTIMED_REPEATS;
    if (!check_repeat(self, &taken, last))
      return false;
  }
  if (timing)
    record_time(self, &taken);
  return verify_intact(self);
}
