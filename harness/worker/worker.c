/* The worker's loop, and what it does for each request. Everything that a plug-in or a kernel can
 * break happens in this process. */
#include "harness/worker/worker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "harness/plugins/load.h"
#include "harness/plugins/registry.h"
#include "harness/protocol/channel.h"
#include "harness/worker/hooks.h"
#include "harness/worker/host_facts.h"
#include "harness/worker/isolation.h"
#include "harness/worker/trial.h"

typedef struct {
  catalogue known;
  bool catalogue_in_use; /* something points into it, so it may not grow */
  workbench bench;
} worker;

/* A period is many small cases long, since two workers may be on the card when it changes. */
static const turn_times TURN_TIMES = {.period_s = 0.2, .patience_s = 10};

/* Stages and a hook's misuse are reported from deep inside a case. */
static int reply_descriptor;

static card_in_use opened = {.device = -1};

card_in_use worker_card(void) { return opened; }

static void send_reply(const request *asked, const reply *answer) {
  use_plain_numbers();
  char *const line = encode_reply(asked, answer);
  send_line(reply_descriptor, line);
  free(line);
}

static void report_stage(const char *name, bool is_harness) {
  reply note = {.kind = REPLY_STAGE, .harness_stage = is_harness};
  snprintf(note.stage, sizeof note.stage, "%s", name);
  send_reply(NULL, &note);
}

static void report_misuse(const char *message) {
  reply note = {.kind = REPLY_DYING};
  wm_fail(&note.error, "%s", message);
  send_reply(NULL, &note);
}

/* ---- Requests. Each handler returns false after filling the reply's error. ---- */

typedef bool handler(worker *self, const request *asked, reply *answer);

static bool greet(worker *self, const request *asked, reply *answer) {
  (void)self;
  (void)asked;
  (void)answer;
  return true;
}

static bool load(worker *self, const request *asked, reply *answer) {
  if (self->catalogue_in_use)
    return wm_fail(&answer->error, "plug-ins must be loaded before any file or case");
  const bool loaded = load_plugin(&self->known, asked->plugin, &answer->error);
  expect_float_modes();
  restore_float_modes();
  return loaded;
}

static bool offer_catalogue(worker *self, const request *asked, reply *answer) {
  (void)asked;
  answer->offered = &self->known;
  return true;
}

static bool read_files(worker *self, const request *asked, reply *answer) {
  input_file input = asked->input;
  void *const contents = load_files(&input, &answer->error);
  if (!contents)
    return false;
  self->catalogue_in_use = true;
  workbench_use_input(&self->bench, input.family, input.name, contents);
  memcpy(answer->decided, input.decided, sizeof answer->decided);
  return true;
}

static bool check_family(const worker *self, const request *asked, wm_error *error) {
  const family_entry *const reader = self->bench.input.family;
  return !reader || reader == asked->spec.family ||
         wm_fail(error, "this worker has read a file for %s", reader->spec.name);
}

static bool describe(worker *self, const request *asked, reply *answer) {
  task_state task;
  if (!check_family(self, asked, &answer->error) ||
      !describe_task(&task, asked->spec.family, asked->spec.values, asked->seed, self->bench.file,
                     &answer->error))
    return false;
  answer->bytes = arena_bytes(&HOST_SPACE, &task, 0);
  return true;
}

static bool open_card(worker *self, const request *asked, reply *answer) {
  workbench *const bench = &self->bench;
  if (bench->gpu)
    return wm_fail(&answer->error, "a worker opens one card, once");
  answer->card =
      gpu_open(asked->device, asked->will_trace && !bench->under, &bench->gpu, &bench->no_gpu);
  answer->error = bench->no_gpu;
  describe_host(&answer->run);
  if (bench->gpu) {
    bench->gpu->describe(&answer->run);
    opened = (card_in_use){asked->device, bench->gpu->stream};
  }
  /* Under a tool a call is mostly the tool's own work, on the CPU. */
  if (bench->gpu && !bench->under)
    bench->turns = join_turns(answer->run.device.uuid, TURN_TIMES);
  return true;
}

static bool require_card(const worker *self, reply *answer) {
  answer->error = self->bench.no_gpu;
  return self->bench.gpu != NULL;
}

static bool find_ceilings(worker *self, const request *asked, reply *answer) {
  if (!require_card(self, answer))
    return false;
  const gpu_api *const gpu = self->bench.gpu;
  return asked->peak ? gpu->measure_peak(asked->peak, &answer->ceilings, &answer->error)
                     : gpu->measure_ceilings(&answer->ceilings, &answer->error);
}

static bool calibrate(worker *self, const request *asked, reply *answer) {
  (void)asked;
  return require_card(self, answer) &&
         self->bench.gpu->calibrate(&answer->calibration, &answer->error);
}

static bool run_case(worker *self, const request *asked, reply *answer) {
  if (!check_family(self, asked, &answer->error))
    return false;
  self->catalogue_in_use = true;
  const trial_request wanted = {.spec = asked->spec, .seed = asked->seed, .method = asked->method};
  const trial_ending ending = run_trial(&self->bench, &wanted, &answer->result, &answer->error);
  answer->spent = ending == TRIAL_SPOILED_WORKER;
  return ending != TRIAL_STOPS_RUN;
}

static handler *const HANDLERS[REQUEST_KINDS] = {[ASK_HELLO] = greet,
                                                 [ASK_LOAD] = load,
                                                 [ASK_CATALOGUE] = offer_catalogue,
                                                 [ASK_READ] = read_files,
                                                 [ASK_DESCRIBE] = describe,
                                                 [ASK_OPEN] = open_card,
                                                 [ASK_CEILINGS] = find_ceilings,
                                                 [ASK_CALIBRATE] = calibrate,
                                                 [ASK_CASE] = run_case};

static void answer_line(worker *self, const char *line) {
  request asked;
  reply answer = blank_reply();
  if (!decode_request(line, &self->known, &asked, &answer.error) ||
      !HANDLERS[asked.kind](self, &asked, &answer))
    answer.kind = REPLY_ERROR;
  fflush(stdout); /* a plug-in's printing would be lost if the next case crashed */
  send_reply(&asked, &answer);
  reply_free(&answer);
  request_free(&asked);
}

void serve_driver(int requests, int replies) {
  reply_descriptor = replies;
  prctl(PR_SET_NAME, "warpmark-worker");
  set_misuse_reporter(report_misuse);
  set_out_of_memory_code(WORKER_OUT_OF_MEMORY);
  use_threads(0);
  gpu_prepare();
  worker self = {.bench = {.under = attached_tool(),
                           .no_gpu = {"no card was opened"},
                           .report_stage = report_stage}};
  catalogue_of_builtins(&self.known);
  send_reply(&(request){.kind = ASK_HELLO}, &(reply){.kind = REPLY_DONE});

  FILE *const lines = must(fdopen(requests, "r"));
  char *line = NULL;
  size_t capacity = 0;
  while (getline(&line, &capacity, lines) > 0)
    answer_line(&self, line);
  free(line);
  workbench_close(&self.bench);
  catalogue_close(&self.known);
  fclose(lines);
}
