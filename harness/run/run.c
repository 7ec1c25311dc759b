/* The run and check commands. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "harness/cli/commands.h"
#include "harness/files.h"
#include "harness/results/plot.h"
#include "harness/results/table.h"
#include "harness/run/environment.h"
#include "harness/run/progress.h"
#include "harness/run/session.h"
#include "harness/statistics.h"

static volatile sig_atomic_t caught_signal;

static void on_signal(int number) { caught_signal = number; }

/* A signal that the caller has set to be ignored, as nohup does, stays ignored. */
static void catch_signals(void) {
  static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
  for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
    if (signal(SIGNALS[i], on_signal) == SIG_IGN)
      signal(SIGNALS[i], SIG_IGN);
}

static bool keep_going(void *context) {
  session *const self = context;
  if (caught_signal && !self->stopped) {
    self->stopped = EXIT_ENVIRONMENT;
    wm_fail(&self->why, "stopped by signal %d", (int)caught_signal);
  }
  /* Before the first worker has answered there is no run to save. */
  if (!self->stopped && self->log.run->child && !journal_save_if_due(&self->log, &self->why))
    self->stopped = EXIT_ENVIRONMENT;
  return !self->stopped;
}

static void update_median(cJSON *time) {
  double medians[MAX_ROUNDS];
  const size_t rounds = round_medians(time, medians, MAX_ROUNDS);
  json_set(time, "median_us", json_microseconds(median(medians, rounds)));
}

/* Adds a later round to the case so far, and returns the one to keep. */
static cJSON *join_rounds(cJSON *so_far, cJSON *latest) {
  if (!so_far || (!has_status(latest, "pass") && !has_status(latest, "skip")))
    return latest;
  cJSON *const time = cJSON_GetObjectItem(so_far, "time"), *const new_time =
                                                               cJSON_GetObjectItem(latest, "time");
  if (new_time && strcmp(json_text(time, "method"), json_text(new_time, "method")) == 0)
    cJSON_AddItemToArray(cJSON_GetObjectItem(time, "rounds_us"),
                         cJSON_DetachItemFromArray(cJSON_GetObjectItem(new_time, "rounds_us"), 0));
  if (has_status(latest, "pass") &&
      !json_flag(cJSON_GetObjectItem(latest, "check"), "reproducible"))
    json_set(cJSON_GetObjectItem(so_far, "check"), "reproducible", cJSON_CreateFalse());
  cJSON_Delete(latest);
  return so_far;
}

static void run_case(session *self, size_t position, progress *shown) {
  const case_spec *const spec = &self->cases.cases[position];
  cJSON *const so_far = self->log.cases[position], *const latest = session_try(self, spec, !so_far);
  if (!latest)
    return;
  cJSON *const result = join_rounds(so_far, latest);
  if (cJSON_HasObjectItem(result, "time"))
    update_median(cJSON_GetObjectItem(result, "time"));
  journal_set(&self->log, position, result);
  if (has_status(result, "pass") || has_status(result, "skip"))
    return;
  progress_clear(shown);
  fprintf(stderr, "%s: %s\n", json_text(result, "status"), json_text(result, "id"));
  add_reproducer(self, spec, result);
  journal_set(&self->log, position, result);
}

static void run_rounds(session *self) {
  const size_t count = self->cases.count, rounds = self->cases.rounds;
  progress shown = progress_start(count * rounds);
  for (size_t round = 0; round < rounds; round++) {
    for (size_t position = 0; position < count && keep_going(self); position++) {
      if (round > 0 && !has_status(self->log.cases[position], "pass"))
        continue;
      char *const id = case_id(&self->cases.cases[position], &self->cases.input);
      progress_show(&shown, round * count + position, id);
      free(id);
      run_case(self, position, &shown);
    }
    link_stop(&self->link);
  }
  progress_clear(&shown);
}

static void describe_run(session *self) {
  cJSON *const run = self->log.run;
  describe_environment(run, self->given, self->link.hello);
  cJSON_AddStringToObject(run, "mode", self->timing ? "run" : "check");
  cJSON_AddStringToObject(run, "suite", self->cases.suite_name);
  json_add_whole(run, "rounds", self->cases.rounds);
  json_add_whole(run, "planned_cases", self->cases.count);
  if (self->cases.input.family) {
    cJSON *const input = cJSON_AddObjectToObject(run, "input");
    cJSON_AddStringToObject(input, "name", self->cases.input.name);
    cJSON_AddStringToObject(input, "digest", self->cases.input.digest);
  }
}

static exit_code begin(session *self, wm_error *error) {
  const options *const given = self->given;
  if (!plan_open(&self->cases, given, self->timing ? "default" : "check", !self->timing, error))
    return EXIT_USAGE;
  const bool by_default = self->timing && !given->output;
  char *const made_up = by_default ? default_result_path(error) : NULL;
  const bool writable =
      (made_up || !by_default) &&
      journal_open(&self->log, made_up ? made_up : given->output, self->cases.count, error) &&
      (!given->dump || make_folders(given->dump, error));
  free(made_up);
  if (!writable)
    return EXIT_ENVIRONMENT;
  catch_signals();
  const exit_code started = link_start(&self->link, given->require_gpu, error);
  if (started)
    return started;
  describe_run(self);
  if (!self->timing || !link_has_gpu(&self->link))
    return EXIT_OK;
  cJSON *const ceilings = link_measure(&self->link, "ceilings", error);
  if (!ceilings)
    return EXIT_ENVIRONMENT;
  json_set(self->log.root, "ceilings", ceilings);
  return EXIT_OK;
}

static exit_code present(const session *self, wm_error *error) {
  result_file outcome;
  if (!result_adopt(&outcome, journal_tree(&self->log), error))
    return EXIT_ENVIRONMENT;
  if (self->timing)
    print_table(stdout, &outcome);
  else
    print_check_counts(stdout, &outcome);
  const size_t wrong = print_summary(stdout, &outcome);
  if (self->log.path)
    printf("Result: %s\n", self->log.path);
  wm_error plot_error;
  fflush(stdout);
  if (self->given->plots && plot_result(&outcome, self->given->plots, &plot_error))
    printf("Plots:  %s/\n", self->given->plots);
  else if (self->given->plots)
    fprintf(stderr, "warpmark: no plots, but the result is saved: %s\n", plot_error.text);
  result_close(&outcome);
  return wrong ? EXIT_WRONG : EXIT_OK;
}

static exit_code run_plan(const options *given, bool timing, wm_error *error) {
  session self = {.given = given, .timing = timing};
  self.link = (worker_link){.given = given, .tick = keep_going, .context = &self};
  const double start_s = now_s();
  exit_code code = begin(&self, error);
  if (code == EXIT_OK) {
    run_rounds(&self);
    json_set(self.log.run, "complete", cJSON_CreateBool(!self.stopped));
    json_set(self.log.run, "duration_s", json_microseconds(now_s() - start_s));
    if (!journal_save(&self.log, &self.why))
      self.stopped = EXIT_ENVIRONMENT;
    *error = (wm_error){""};
    code = self.stopped ? self.stopped : present(&self, error);
  }
  if (self.stopped)
    *error = self.why;
  link_close(&self.link);
  if (caught_signal && self.log.path)
    fprintf(stderr, "warpmark: stopped; the finished cases are in %s\n", self.log.path);
  journal_close(&self.log);
  plan_close(&self.cases);
  if (caught_signal) { /* so that the calling shell sees the signal, and stops its loop */
    signal(caught_signal, SIG_DFL);
    raise(caught_signal);
  }
  return code;
}

exit_code command_run(const options *given, wm_error *error) {
  return run_plan(given, true, error);
}
exit_code command_check(const options *given, wm_error *error) {
  return run_plan(given, false, error);
}
