/* Going through the plan, once for each round, with one worker or with several side by side. Each
 * worker is driven by a thread of its own, which is called a lane. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/run/progress.h"
#include "harness/run/session.h"

/* An input with larger buffers waits until it can run alone, so that several workers together need
 * no more memory than a few of these. */
enum { MAX_SHARED_BYTES = 256 << 20 };

/* The cases of one input, which stay together so that it is generated once. */
typedef struct {
  size_t begin;
  size_t end;
} input_cases;

/* The session's lock guards `taken`, `done` and `shown`. */
typedef struct {
  session *work;
  bool *due; /* by position: the case has yet to run in this round */
  input_cases *inputs;
  size_t input_count;
  size_t *order; /* in which the inputs are taken */
  size_t taken;
  size_t done;
  progress shown;
} round_state;

typedef struct {
  round_state *round;
  remote *worker;
  uint32_t threads; /* its share of the cores, or zero if it runs alone */
  remote own_worker;
  pthread_t thread;
} lane;

/* ---- One case ---- */

void join_round(result_case *so_far, result_case *latest) {
  if (so_far->status == STATUS_NONE || has_failed(latest)) {
    case_free(so_far);
    *so_far = *latest;
    return;
  }
  if (latest->status == STATUS_PASS) {
    so_far->check.reproducible &= latest->check.reproducible;
    if (so_far->has_time && so_far->time.method == latest->time.method)
      take_rounds(so_far, latest);
    else if (so_far->has_time && latest->has_time)
      add_time_warning(so_far, "fewer rounds: it waited for its stream in some rounds only, and "
                               "those that differ from the first are left out");
  }
  case_free(latest);
}

/* No call moves its bytes through memory faster than a plain copy, so it has not moved them all. */
static void warn_if_over_limit(const session *work, result_case *result) {
  const result_ceilings *const ceilings = &work->log.header.ceilings;
  if (result->host || !result->has_time || result->work.ceiling != CEILING_COPY)
    return;
  const double share = result->work.bytes / result->time.median_us / 1000 / ceilings->copy_gbps;
  if (share > 1)
    add_time_warning(result, "in L2: it is at %.0f%% of the copy rate because %s", 100 * share,
                     work->settings.cold ? "its last writes were still in L2, or it mostly reads"
                                         : "the cache is warm");
}

static void announce_failure(round_state *round, const result_case *result) {
  session_lock(round->work);
  progress_clear(&round->shown);
  fprintf(stderr, "%s: %s\n", status_name(result->status), result->id);
  session_unlock(round->work);
}

static void run_case(const lane *self, size_t position) {
  session *const work = self->round->work;
  const case_spec *const spec = &work->cases.cases[position];
  result_case *const result = &work->log.cases[position];
  const attempt how = {self->worker, .first = result->status == STATUS_NONE,
                       .threads = self->threads};
  result_case latest = session_try(work, spec, how);
  if (latest.status == STATUS_NONE)
    return;
  warn_if_over_limit(work, &latest);
  join_round(result, &latest);
  session_note(work, position);
  if (!has_failed(result))
    return;
  announce_failure(self->round, result);
  add_reproducer(work, spec, how, result);
  session_note(work, position);
}

static void show_progress(round_state *round, size_t position) {
  session *const work = round->work;
  char *const id = id_of(&work->cases.cases[position], &work->cases.input);
  session_lock(work);
  progress_show(&round->shown, round->done++, id);
  session_unlock(work);
  free(id);
}

/* ---- A lane ---- */

static bool share_input(const case_spec *a, const case_spec *b) {
  bool same = a->family == b->family;
  for (size_t axis = 0; same && axis < a->family->axis_count; axis++)
    same = a->values[axis] == b->values[axis];
  return same;
}

static void list_inputs(round_state *round) {
  const plan *const cases = &round->work->cases;
  round->inputs = allocate(cases->count, sizeof *round->inputs);
  round->order = allocate(cases->count, sizeof *round->order);
  for (size_t position = 0; position < cases->count; position++) {
    if (position == 0 || !share_input(&cases->cases[position - 1], &cases->cases[position]))
      round->inputs[round->input_count++].begin = position;
    round->inputs[round->input_count - 1].end = position + 1;
  }
}

/* NULL when all are taken. */
static const input_cases *take_input(round_state *round) {
  session_lock(round->work);
  const size_t turn = round->taken++;
  session_unlock(round->work);
  return turn < round->input_count ? &round->inputs[round->order[turn]] : NULL;
}

/* A worker that cannot be started beside the others, as on a card in exclusive mode, leaves its
 * cases for the pass that runs alone. So does an input that is too large. */
static bool can_share(const lane *self, const case_spec *spec) {
  wm_error unused;
  return remote_ready(self->worker, false, &unused) == EXIT_OK &&
         remote_case_bytes(self->worker, spec) <= MAX_SHARED_BYTES;
}

static void run_lane(const lane *self) {
  round_state *const round = self->round;
  for (const input_cases *input = take_input(round); input && session_goes_on(round->work);
       input = take_input(round)) {
    if (self->threads && !can_share(self, &round->work->cases.cases[input->begin]))
      continue;
    for (size_t position = input->begin; position < input->end; position++) {
      if (!round->due[position] || !session_goes_on(round->work))
        continue;
      round->due[position] = false;
      show_progress(round, position);
      run_case(self, position);
    }
  }
}

/* The thread outlives its worker, which Linux would otherwise kill with it. */
static void *run_extra_lane(void *argument) {
  lane *const self = argument;
  wm_error unused;
  self->worker = &self->own_worker;
  if (remote_open_like(self->worker, &self->round->work->worker, NULL, &unused) == EXIT_OK &&
      remote_ready(self->worker, false, &unused) == EXIT_OK)
    run_lane(self);
  remote_close(self->worker);
  return NULL;
}

/* ---- A round ---- */

static void order_as_planned(round_state *round) {
  for (size_t i = 0; i < round->input_count; i++)
    round->order[i] = i;
  round->taken = 0;
}

/* Marks the inputs that are more than half the size of the largest in their stretch of the plan,
 * which is the inputs of one family that follow each other. */
static void mark_largest(const round_state *round, bool *is_largest) {
  const case_spec *const cases = round->work->cases.cases;
  for (size_t first = 0, end = 0; first < round->input_count; first = end) {
    const family_entry *const family = cases[round->inputs[first].begin].family;
    double largest = 0;
    for (; end < round->input_count && cases[round->inputs[end].begin].family == family; end++)
      largest = fmax(largest, volume_of(&cases[round->inputs[end].begin]));
    for (size_t i = first; i < end; i++)
      is_largest[i] = 2 * volume_of(&cases[round->inputs[i].begin]) > largest;
  }
}

/* A family's largest inputs can keep a lane's few cores busy for a minute, so they start first and
 * do not hold up the end. Of the rest, some stretches wait for the card and others for the CPU.
 * Jumping through them by a prime, which is above any number of inputs and so visits them all,
 * keeps both busy. */
static void order_for_lanes(round_state *round) {
  enum { MIXING_STRIDE = 1618033999 };
  bool *const is_largest = allocate(round->input_count, sizeof *is_largest);
  mark_largest(round, is_largest);
  size_t count = 0;
  for (size_t i = 0; i < round->input_count; i++)
    if (is_largest[i])
      round->order[count++] = i;
  for (size_t turn = 0; turn < round->input_count; turn++) {
    const size_t i = turn * MIXING_STRIDE % round->input_count;
    if (!is_largest[i])
      round->order[count++] = i;
  }
  round->taken = 0;
  free(is_largest);
}

static void run_side_by_side(round_state *round, uint32_t jobs) {
  session *const work = round->work;
  order_for_lanes(round);
  /* Rounded down, since idle OpenMP threads spin, and too many of them would stall each other. */
  const uint32_t threads = (uint32_t)max_u64((uint64_t)work->log.header.run.cpu_threads / jobs, 1);
  lane *const lanes = allocate(jobs, sizeof *lanes);
  for (uint32_t i = 0; i < jobs; i++)
    lanes[i] = (lane){.round = round, .worker = &work->worker, .threads = threads};
  uint32_t started = 1; /* the first is this thread's */
  while (started < jobs &&
         pthread_create(&lanes[started].thread, NULL, run_extra_lane, &lanes[started]) == 0)
    started++;
  run_lane(&lanes[0]);
  for (uint32_t i = 1; i < started; i++)
    pthread_join(lanes[i].thread, NULL);
  free(lanes);
}

/* Starting a worker takes about a second on a GPU, so a short plan gets one. More than a few gain
 * nothing, since they take turns on the card. */
static uint32_t choose_jobs(const session *work, size_t case_count) {
  enum { CASES_PER_JOB = 100, MOST_JOBS = 8 };
  const run_settings *const settings = &work->settings;
  const result_run *const run = &work->log.header.run;
  if (settings->timing || *run->profiler || settings->profiled_calls)
    return 1;
  if (settings->jobs)
    return settings->jobs;
  const uint64_t useful = min_u64(case_count / CASES_PER_JOB, (uint64_t)run->cpu_threads);
  return (uint32_t)max_u64(min_u64(useful, MOST_JOBS), 1);
}

/* Marks the wanted cases that have not failed or been skipped, and returns their number. */
static size_t mark_due(const session *work, const bool *wanted, bool *due) {
  size_t count = 0;
  for (size_t position = 0; position < work->cases.count; position++) {
    const case_status so_far = work->log.cases[position].status;
    due[position] =
        (!wanted || wanted[position]) && (so_far == STATUS_NONE || so_far == STATUS_PASS);
    count += due[position];
  }
  return count;
}

static void run_rounds(session *self, const bool *wanted, size_t rounds) {
  round_state round = {.work = self, .due = allocate(self->cases.count, sizeof *round.due)};
  const size_t chosen = mark_due(self, wanted, round.due);
  const uint32_t jobs = choose_jobs(self, chosen);
  list_inputs(&round);
  round.shown = progress_start(chosen * rounds);
  for (size_t number = 0; number < rounds; number++) {
    round.done = (number + 1) * chosen - mark_due(self, wanted, round.due);
    if (jobs > 1)
      run_side_by_side(&round, jobs);
    order_as_planned(&round);
    run_lane(&(lane){.round = &round, .worker = &self->worker});
    remote_rest(&self->worker);
  }
  progress_clear(&round.shown);
  free(round.order);
  free(round.inputs);
  free(round.due);
}

void session_run_rounds(session *self, const bool *wanted) {
  run_rounds(self, wanted, self->cases.rounds);
}

void session_run_round(session *self, const bool *wanted) { run_rounds(self, wanted, 1); }
