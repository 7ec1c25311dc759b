/* The repeated calls on fixed inputs, which are timed and compared. */
#include <unistd.h>

#include "harness/statistics.h"
#include "harness/worker/trial.h"
#include "harness/worker/warnings.h"

enum { UNTIMED_REPEATS = 3, MAX_GATE_RETRIES = 3 };
/* A disturbed case is sampled again after a pause. When that keeps failing, cases are only marked
 * until the card is calm again. */
enum { MAX_RETAKES = 2, RETAKE_PAUSE_US = 100000, MAX_FUTILE_RETAKES = 3 };

/* The calls that confirm a time, if they fit. */
enum { LATER_CALLS = 3 };
static const double LATER_CALLS_S = 0.05;

/* The other work of --repeat starts before the call is queued, and must outlast it. */
static const double BUSY_LEAD_US = 150;

typedef struct {
  double us[MAX_SAMPLES];
  double enqueue_us[MAX_SAMPLES];
  size_t count;
  double spent_s; /* on the calls */
  double tick_us; /* of the timer; zero on the host */
  card_state card;
} samples;

/* The names of the bits that are set, for a record to own. */
static const char *name_bits(unsigned bits, const char *const *names, size_t count,
                             const char *separator) {
  phrases set = {.separator = separator};
  for (size_t bit = 0; bit < count; bit++)
    if (bits >> bit & 1)
      add_phrase(&set, "%s", names[bit]);
  return end_phrases(&set, "");
}

static void record_card(result_round *round, card_state card, unsigned retakes) {
  /* In the order of the DISTURBED_BY bits, and of the UNCHECKED bits. */
  static const char *const CAUSES[] = {"power limit", "heat", "hardware slowdown",
                                       "another process", "a graphics process"};
  static const char *const KINDS[] = {"throttling", "other processes"};
  round->has_card = true;
  if (card.sm_mhz) {
    round->card.sm_mhz = card.sm_mhz;
    round->card.memory_mhz = card.memory_mhz;
  }
  if (retakes)
    round->card.retakes = retakes;
  if (card.disturbances)
    round->card.disturbed = name_bits(card.disturbances, CAUSES, COUNT_OF(CAUSES), ", ");
  if (card.unchecked)
    round->card.unchecked = name_bits(card.unchecked, KINDS, COUNT_OF(KINDS), " or ");
}

static void record_time(const trial *self, const samples *taken, unsigned retakes) {
  result_round *const round =
      add_ticked_round(self->result, taken->us, taken->count, taken->tick_us);
  result_time *const time = &self->result->time;
  warn_of_drift(self->result, taken->us, taken->count);
  if (!self->gpu) {
    time->method = METHOD_HOST;
    return;
  }
  time->method = self->gated ? METHOD_GATED : METHOD_UNGATED;
  time->enqueue_us = median(taken->enqueue_us, taken->count);
  record_card(round, taken->card, retakes);
  warn_of_host_cost(self->result);
}

/* One more call whose output is checked. */
static bool repeat_call(trial *self, const char *stage, bool last, sample *taken) {
  trial_stage(self, stage);
  *taken = timed_call(self);
  return trial_settle(self) && verify_repeat(self, last);
}

static void add_sample(samples *taken, sample one) {
  taken->us[taken->count] = one.us;
  taken->enqueue_us[taken->count++] = one.enqueue_us;
}

static bool warm_up(trial *self, samples *taken) {
  double times_us[MAX_WARM_UP_CALLS];
  size_t count = 0;
  /* The first call has warmed a CPU. A card has idled since, so it gets at least one more. */
  const double start_s = now_s() - (self->gpu ? 0 : self->first_call_s);
  while (!is_warm(times_us, count, now_s() - start_s)) {
    sample one;
    if (!repeat_call(self, "warm-up", false, &one))
      return false;
    times_us[count++] = one.us;
    /* The first call and the probe of its streams have warmed the card for one so long. */
    if (self->gpu && !one.gate_gave_up && one.us > LONG_CALL_S * 1e6) {
      add_sample(taken, one);
      taken->spent_s += one.us / 1e6;
      break;
    }
  }
  return true;
}

/* A search has no use for the exact time of a setting that cannot win. */
static bool is_slow(const trial *self, const samples *taken) {
  const double slow_us = self->method->slow_us;
  return slow_us > 0 && taken->count >= 2 && quantile(taken->us, taken->count, 0) > slow_us;
}

static bool sample_round(trial *self, samples *taken) {
  const double tick_us = self->gpu ? self->gpu->tick_us() : 0;
  const card_state before = self->gpu ? self->gpu->state() : (card_state){0};
  int retries = 0;
  *taken = (samples){.tick_us = tick_us};
  if (!warm_up(self, taken))
    return false;
  for (bool last = false; !last;) {
    trial_stage(self, "sample");
    const double start_s = now_s();
    const sample one = timed_call(self);
    taken->spent_s += now_s() - start_s;
    if (!trial_settle(self))
      return false;
    if (!one.gate_gave_up) {
      add_sample(taken, one);
      last =
          enough_samples(taken->us, taken->count, taken->spent_s, tick_us) || is_slow(self, taken);
    } else if (++retries == MAX_GATE_RETRIES) {
      self->gated = false;
      *taken = (samples){.tick_us = tick_us};
    }
    if (last && self->gpu)
      taken->card = self->gpu->state();
    if (!verify_repeat(self, last))
      return false;
  }
  taken->card.disturbances |= before.disturbances;
  taken->card.unchecked |= before.unchecked;
  return true;
}

static bool time_round(trial *self) {
  workbench *const bench = self->bench;
  const bool patient = !bench->under && bench->futile_retakes < MAX_FUTILE_RETAKES;
  samples taken;
  unsigned retakes = 0;
  for (;; retakes++) {
    if (!sample_round(self, &taken))
      return false;
    if (!taken.card.disturbances || !patient || retakes == MAX_RETAKES)
      break;
    usleep(RETAKE_PAUSE_US);
  }
  if (self->gpu)
    bench->futile_retakes = taken.card.disturbances ? bench->futile_retakes + 1 : 0;
  record_time(self, &taken, retakes);
  return true;
}

static bool repeat_untimed(trial *self) {
  const uint32_t asked = self->method->repeats;
  /* Under a tool each call is slow, and the tool itself does the finding. */
  const uint32_t usual = self->bench->under ? 1 : UNTIMED_REPEATS;
  sample latest = {0};
  for (uint32_t turn = 0; turn < (asked ? asked : usual); turn++) {
    if (asked && self->gpu)
      self->gpu->keep_busy(turn, BUSY_LEAD_US + latest.us);
    if (!repeat_call(self, "sample", true, &latest))
      return false;
  }
  return true;
}

bool take_samples(trial *self) {
  return self->method->timing ? time_round(self) : repeat_untimed(self);
}

bool confirm_time(trial *self) {
  if (!self->method->timing || self->bench->under ||
      LATER_CALLS * self->result->time.median_us > LATER_CALLS_S * 1e6)
    return true;
  /* The first of them may find the card idle, and is left out. */
  double later_us[1 + LATER_CALLS];
  for (size_t i = 0; i < COUNT_OF(later_us); i++) {
    sample one;
    if (!repeat_call(self, "confirm", false, &one))
      return false;
    later_us[i] = one.us;
  }
  warn_of_later_calls(self->result, later_us + 1, LATER_CALLS);
  return true;
}

bool show_profiler(trial *self) {
  if (!self->gpu || !self->method->profiled_calls)
    return true;
  bool ok = true;
  leave_stage(self);
  self->gpu->set_profiling(true);
  /* The profiler has missed the start of the case's own range. */
  self->gpu->push_range(self->result->id);
  for (unsigned call = 0; ok && call < self->method->profiled_calls; call++) {
    trial_stage(self, "reset");
    self->work.reset(self);
    if (self->method->cold)
      self->gpu->evict();
    ok = trial_settle(self);
    trial_stage(self, "sample");
    if (ok)
      self->work.call(self);
    if (self->uncollected)
      trial_stage(self, "collect");
    ok = ok && trial_settle(self);
  }
  leave_stage(self);
  self->gpu->pop_range();
  self->gpu->set_profiling(false);
  harness_stage(self, "check");
  return ok && verify_repeat(self, true);
}
