/* One case in the worker. trial.c has the order of its stages, and the files named below have the
 * stages themselves. Every function that returns false has set the status and reason. */
#ifndef WARPMARK_HARNESS_TRIAL_H
#define WARPMARK_HARNESS_TRIAL_H

#include <fenv.h>

#include "harness/protocol/messages.h"
#include "harness/worker/arena.h"
#include "harness/worker/workbench.h"
#include "kit/verdict.h"

typedef struct {
  case_spec spec;
  uint64_t seed;
  case_method method;
  bool is_reference; /* it tests a stand-in for the reference, on behalf of another case */
} trial_request;

typedef enum {
  TRIAL_DONE,
  TRIAL_SPOILED_WORKER, /* the card's context is lost or changed, so this process must end */
  TRIAL_STOPS_RUN       /* something outside the case failed, such as a write */
} trial_ending;

enum { MAX_RIGHT_DIGESTS = 8 };

/* What is known of the outputs for the input that is now in the buffers. */
typedef struct {
  uint64_t right_digests[MAX_RIGHT_DIGESTS]; /* of the latest outputs that were found right */
  size_t right_count;
  uint64_t last_digest; /* of the output last compared, right or wrong */
  double compare_s;     /* how long that took */
  double recheck_s;     /* the time spent on comparing repeated calls */
} output_history;

typedef struct {
  workbench *bench;
  const wm_impl_spec *impl;
  const case_method *method;
  const gpu_api *gpu; /* NULL for a host implementation */
  result_case *result;
  trial_ending ending;
  wm_error *error; /* why the run must stop */
  const char *stage;
  const wm_impl_spec *stand_in; /* what gives the answers in place of the CPU reference, or NULL */

  task_state task; /* for the implementation's hooks */
  const step_data *step;
  arena buffers;
  buffer_set aligned_buffers; /* those that open_buffers leaves out of the case's offset */
  bool is_reference; /* then every stage is called "reference", to show whose crash it is */
  bool is_set_up;
  bool uncollected; /* the latest call's outputs still await `collect` */
  job work;
  int poison;
  fenv_t float_modes;  /* the implementation's own, which hold only inside its hooks */
  int returned;        /* the first error code from the implementation */
  double call_s;       /* the host's time in the latest call */
  double first_call_s; /* until the card had finished it too */

  void *const *got; /* the outputs last compared, on the host */
  wm_verdict verdict;
  output_history seen;
  wm_tally worst;
  bool gated;
  bool reproducible;
  bool replayed;
  bool fenced;
} trial;

/* Fills `result`, for the caller to free. `error` is set only for TRIAL_STOPS_RUN. */
trial_ending run_trial(workbench *bench, const trial_request *wanted, result_case *result,
                       wm_error *error);

/* ---- calls.c ---- */

bool trial_stop(trial *self, case_status status, const char *pattern, ...)
    __attribute__((format(printf, 3, 4)));
/* Enters a stage in which the implementation runs, and which --timeout therefore limits. */
void trial_stage(trial *self, const char *name);
/* Enters a stage of the harness's own work. */
void harness_stage(trial *self, const char *name);
void leave_stage(trial *self);
/* Waits for the card's turn, if this trial uses the card. Call it in a stage of the harness, so
 * that the wait is not held against the implementation. */
void use_card(const trial *self);
/* Lets other workers have the card while this one works on the CPU. */
void leave_card(const trial *self);

job job_of(trial *self);
/* A job whose call is followed by `collect`, for where nothing is timed. */
job whole_job_of(trial *self);
/* Allocates the buffers and the workspace. It fails without stopping the trial. */
bool open_buffers(trial *self, arena_layout layout, wm_error *error);
bool set_up(trial *self);
/* Does nothing unless the implementation is set up. */
void tear_down(trial *self);
/* Waits for the calls so far and reports their errors. */
bool trial_settle(trial *self);
/* Resets the outputs, makes one call and waits for it. */
bool trial_call(trial *self);
/* Likewise, behind the gate where that can be used, and with a time. It still has to be settled. */
sample timed_call(trial *self);

/* ---- verify.c ---- */

/* Checks the guards, the inputs and the outputs now in the buffers. `when` completes "wrong ...".
 */
bool verify(trial *self, const char *when);
/* The same, except that an output which was already found right is not compared again. */
bool verify_again(trial *self, const char *when);
bool verify_intact(trial *self);
/* Checks the output of one of many calls on the same input. */
bool verify_repeat(trial *self, bool last);
/* After a wrong first call, finds out whether a common mistake explains it. */
void diagnose(trial *self);
/* Whether the outputs are right after one more call, which starts them as this byte. It stops the
 * trial only if the call itself goes wrong, and then sets `failed`. */
bool is_right_from(trial *self, int byte, bool *failed);

/* ---- stand_in.c ---- */

/* Chooses what gives the answers, and holds that to the CPU reference at a small size. */
bool choose_stand_in(trial *self, const trial_request *wanted, const task_state *described);
/* Runs it on the step that was just generated. */
bool ask_stand_in(trial *self);
/* Runs it on the fresh input, if the dataset has room for that, before the implementation is set
 * up. */
bool ask_stand_in_ahead(trial *self);

/* ---- ordering.c ---- */

/* Fails work that escapes the caller's stream, and finds out whether the gate can be used. */
bool verify_streams(trial *self);
/* Makes and checks the first call on new inputs, which reach their buffers only just before it. */
bool verify_ordered_call(trial *self, const char *when);
bool fail_side_stream(trial *self, const char *evidence);

/* ---- fenced.c ---- */

/* Sets the implementation up again on buffers that end, and then start, at unmapped addresses. */
bool run_fenced(trial *self);

/* ---- misaligned.c ---- */

/* Sets it up again for each buffer that the case's offset misaligns, with the others aligned. */
bool run_misaligned(trial *self);

/* ---- sampling.c ---- */

/* Repeats the call on fixed inputs, comparing the outputs, and adds `time` if it is wanted. */
bool take_samples(trial *self);
/* Times a few more calls, and warns if they disagree with the samples. */
bool confirm_time(trial *self);
/* If it is wanted, has the profiler record a few warmed-up calls and nothing else. */
bool show_profiler(trial *self);

#endif
