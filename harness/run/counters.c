/* One worker under Nsight Compute runs the chosen cases again, and shows it one call of each. The
 * report is read when that worker has ended. A case that goes wrong ends its worker, and the rest
 * get another. */
#include "harness/run/counters.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "harness/files.h"
#include "harness/process.h"
#include "harness/results/launches.h"
#include "harness/run/ncu.h"
#include "harness/run/progress.h"

/* Each launch is replayed several times. A result lists only this many one by one. */
enum { MAX_COUNTED_LAUNCHES = 128 };
/* After this many workers in a row that counted nothing, the cause is hardly in the cases. */
enum { MAX_FUTILE_WORKERS = 3 };

/* A quick pass takes cases up to this size, which is far beyond L2 and still soon generated. It
 * starts no case after the first time, and gives up on one that takes the second. */
static const double QUICK_MAX_BYTES = 256 << 20;
static const double QUICK_BUDGET_S = 15;
static const double QUICK_TIMEOUT_S = 20;

typedef struct {
  session *work;
  char *ncu;
  char *program; /* the one that the timed workers ran */
  char *folder;  /* of the running worker's log and report */
  bool *pending; /* by position: it has neither counters nor an error yet */
  size_t pending_count;
  size_t next_end;     /* the next worker takes the pending cases before this position */
  double last_start_s; /* no case is started after this */
  double timeout_s;    /* for each case */
  double deadline_s;   /* of the one that is running */
  progress shown;
  remote worker;
} counter_pass;

/* `why` is NULL for a case that has its counters. */
static void settle(counter_pass *self, size_t position, const char *why) {
  set_text(&self->work->log.cases[position].counter_error, why);
  session_note(self->work, position);
  self->pending[position] = false;
  self->pending_count--;
}

static void settle_the_rest(counter_pass *self, const char *why) {
  for (size_t position = 0; position < self->work->cases.count; position++)
    if (self->pending[position])
      settle(self, position, why);
}

static bool is_any_pending(const counter_pass *self, size_t end) {
  for (size_t position = 0; position < end; position++)
    if (self->pending[position])
      return true;
  return false;
}

/* ---- Which cases ---- */

static bool ran_on_gpu(const result_case *result) {
  return result->status == STATUS_PASS && !result->host;
}

static bool suits_quick_pass(const session *work, size_t position) {
  const result_case *const result = &work->log.cases[position];
  return ran_on_gpu(result) && work->cases.cases[position].impl->flags & WM_FEATURED &&
         result->work.bytes <= QUICK_MAX_BYTES;
}

/* Of an implementation's cases, the first of those with the largest n. */
static bool is_quick_choice(const session *work, size_t position) {
  const case_spec *const specs = work->cases.cases;
  if (!suits_quick_pass(work, position))
    return false;
  const double volume = volume_of(&specs[position]);
  for (size_t other = 0; other < work->cases.count; other++) {
    if (specs[other].impl != specs[position].impl || !suits_quick_pass(work, other))
      continue;
    const double other_volume = volume_of(&specs[other]);
    if (other_volume > volume || (other_volume == volume && other < position))
      return false;
  }
  return true;
}

static void choose_cases(counter_pass *self, counter_scope scope) {
  const session *const work = self->work;
  for (size_t position = 0; position < work->cases.count; position++) {
    const result_case *const result = &work->log.cases[position];
    if (!(scope == COUNT_QUICK ? is_quick_choice(work, position) : ran_on_gpu(result)))
      continue;
    self->pending[position] = true;
    self->pending_count++;
    if (!result->has_trace)
      settle(self, position, "its launches were not recorded, and counters belong to launches");
    else if (result->launch_count == 0)
      settle(self, position, "it launches no kernel, and copies and fills have no counters");
    else if (count_launches(result) > MAX_COUNTED_LAUNCHES)
      settle(self, position, "it makes more than 128 launches, each of which would be replayed");
  }
}

/* ---- From the report to a case ---- */

/* Ours may have template arguments, and ncu's name has none. */
static bool is_same_kernel(const result_launch *timed, const counted_launch *counted) {
  return *counted->kernel && strstr(timed->name, counted->kernel) != NULL;
}

/* Counters go by position, so the call must have made the launches that it made when it was timed.
 */
static bool check_launches(const result_case *result, const counted_launches *report,
                           wm_error *error) {
  size_t count = 0;
  for (const counted_launch *one = report->items; one < report->items + report->count; one++) {
    if (!is_in_range(one, result->id))
      continue;
    if (count < result->launch_count && !is_same_kernel(&result->launches[count], one))
      return wm_fail(error, "launch %zu was %s when it was timed, and %s under ncu", count + 1,
                     result->launches[count].name, one->kernel);
    count++;
  }
  return count == result->launch_count ||
         wm_fail(error, "its launches number %zu when it is timed, and %zu under ncu",
                 result->launch_count, count);
}

static bool take_counters(result_case *result, counted_launches *report, wm_error *error) {
  if (report->count == 0)
    return wm_fail(error, "ncu counted no launch");
  if (!check_launches(result, report, error))
    return false;
  result_launch *launch = result->launches;
  for (counted_launch *one = report->items; one < report->items + report->count; one++) {
    if (!is_in_range(one, result->id))
      continue;
    launch->has_counters = true;
    launch->counters = one->counters;
    one->counters = blank_counters();
    launch++;
  }
  return true;
}

/* ---- One worker ---- */

/* A kernel that waits for another, or for the host, hangs when it is replayed alone. ncu is a
 * script, a program and the worker below that, so the whole group is killed. */
static bool keep_waiting(void *context) {
  counter_pass *const self = context;
  if (session_goes_on(self->work) && now_s() < self->deadline_s)
    return true;
  if (self->worker.link.pid > 0)
    kill(-self->worker.link.pid, SIGKILL);
  return false;
}

static bool start_worker(counter_pass *self, const string_list *command, wm_error *error) {
  remote *const first = &self->work->worker;
  self->deadline_s = now_s() + fmax(self->timeout_s, QUICK_TIMEOUT_S);
  const remote model = {.setup = first->setup,
                        .tick = keep_waiting,
                        .context = self,
                        .input = first->input,
                        .has_gpu = first->has_gpu};
  return (remote_open_like(&self->worker, &model, command->items, error) == EXIT_OK &&
          remote_ready(&self->worker, false, error) == EXIT_OK) ||
         fail_within(error, "under ncu");
}

static bool show_case(counter_pass *self, size_t position, wm_error *error) {
  const session *const work = self->work;
  const request asked = {.kind = ASK_CASE,
                         .spec = work->cases.cases[position],
                         .seed = work->settings.worker.seed,
                         .method = {.profiled_calls = 1,
                                    .only_profiled = true,
                                    .reference = work->settings.reference}};
  self->deadline_s = now_s() + self->timeout_s;
  reply answer;
  bool ok = remote_ask(&self->worker, &asked, HUGE_VAL, &answer, error) == REMOTE_ANSWERED;
  if (!ok && now_s() >= self->deadline_s)
    wm_fail(error,
            "it did not finish in %g s. Each launch is replayed alone, so none may wait for "
            "a later one or for the host",
            self->timeout_s);
  else if (ok && answer.result.status != STATUS_PASS)
    ok = wm_fail(error, "%s", answer.result.reason);
  else if (ok && answer.spent)
    ok = wm_fail(error, "it changed settings of the card that cannot be undone");
  reply_free(&answer);
  return ok || fail_within(error, "under ncu");
}

/* Runs pending cases until one goes wrong. Sets `end` to that one, or else to the first that was
 * not started. */
static bool show_cases(counter_pass *self, size_t *end, wm_error *error) {
  session *const work = self->work;
  size_t done = self->shown.total - self->pending_count;
  for (*end = 0; *end < self->next_end && now_s() < self->last_start_s; ++*end) {
    if (!self->pending[*end])
      continue;
    progress_show(&self->shown, done++, work->log.cases[*end].id);
    if (!show_case(self, *end, error) || ncu_log_state(self->folder, error) != NCU_FINE)
      return false;
  }
  return true;
}

/* Settles the cases before `end`, and returns whether any got counters. A worker that came to a bad
 * end may have lost its report, so with `may_retry` those that it lacks are left for the next. */
static bool read_report(counter_pass *self, size_t end, bool may_retry) {
  session *const work = self->work;
  counted_launches report;
  wm_error error;
  const bool was_read = ncu_read_report(self->ncu, self->folder, &report, &error) &&
                        watch_check(&work->worker.files, &error);
  bool any = false;
  for (size_t position = 0; position < end; position++) {
    if (!self->pending[position])
      continue;
    if (was_read && take_counters(&work->log.cases[position], &report, &error)) {
      settle(self, position, NULL);
      any = true;
    } else if (!may_retry) {
      ncu_log_state(self->folder, &error); /* which knows the cause, if it has one */
      settle(self, position, error.text);
    }
  }
  counted_launches_free(&report);
  return any;
}

/* Returns whether any case got counters. If none did, `error` may say why. */
static bool run_worker(counter_pass *self, wm_error *error) {
  string_list command = ncu_worker_command(self->ncu, self->program, self->folder);
  size_t end = 0;
  const bool started = start_worker(self, &command, error);
  const bool finished = started && show_cases(self, &end, error);
  remote_close(&self->worker);
  free_texts(&command);

  const ncu_state state = ncu_log_state(self->folder, error);
  if (!started || state == NCU_DENIED) {
    settle_the_rest(self, error->text);
    return false;
  }
  if (!finished)
    settle(self, end, error->text);
  const bool any = read_report(self, end, !finished);
  self->next_end = is_any_pending(self, end) ? end : self->work->cases.count;
  return any;
}

static void run_workers(counter_pass *self) {
  wm_error error = {""};
  size_t futile = 0;
  while (self->pending_count && session_goes_on(self->work)) {
    if (now_s() >= self->last_start_s) {
      settle_the_rest(self, QUICK_COUNTERS_SPENT);
      return;
    }
    self->folder = temporary_folder(&error);
    if (!self->folder) {
      settle_the_rest(self, error.text);
      return;
    }
    futile = run_worker(self, &error) ? 0 : futile + 1;
    remove_scratch(self->folder);
    free(self->folder);
    if (futile == MAX_FUTILE_WORKERS) {
      fail_within(&error, "it was not tried, since %d attempts in a row had failed. The last",
                  MAX_FUTILE_WORKERS);
      settle_the_rest(self, error.text);
    }
  }
}

void session_count(session *self, counter_scope scope) {
  if (!session_goes_on(self))
    return;
  const bool quick = scope == COUNT_QUICK;
  const char *const *const command = self->worker.setup.command;
  counter_pass pass = {.work = self,
                       .program = command ? copy_text(command[0]) : own_path(),
                       .pending = allocate(self->cases.count, sizeof *pass.pending),
                       .next_end = self->cases.count,
                       .last_start_s = quick ? now_s() + QUICK_BUDGET_S : HUGE_VAL,
                       .timeout_s = quick ? QUICK_TIMEOUT_S : self->settings.timeout_s};
  choose_cases(&pass, scope);
  wm_error error;
  pass.ncu = pass.pending_count ? find_ncu(&error) : NULL;
  if (pass.ncu) {
    fputs("Reading hardware counters with Nsight Compute.\n", stderr);
    pass.shown = progress_start(pass.pending_count);
    run_workers(&pass);
    progress_clear(&pass.shown);
  } else if (pass.pending_count) {
    settle_the_rest(&pass, error.text);
  }
  free(pass.ncu);
  free(pass.program);
  free(pass.pending);
}
