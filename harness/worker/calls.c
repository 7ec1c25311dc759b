/* Calling an implementation's hooks, and the stages in which that happens. */
#include "harness/worker/hooks.h"
#include "harness/worker/trial.h"

/* More than any memory, and little enough that adding the buffers cannot overflow. */
static const size_t MAX_WORKSPACE_BYTES = (size_t)1 << 60;

bool trial_stop(trial *self, case_status status, const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  const char *const reason = format_list(pattern, args); /* it may quote the earlier one */
  va_end(args);
  free_text(self->result->reason);
  self->result->reason = reason;
  self->result->status = status;
  return false;
}

/* ---- Stages ---- */

void leave_stage(trial *self) {
  if (self->gpu && self->stage)
    self->gpu->pop_range();
  self->stage = NULL;
}

static void enter_stage(trial *self, const char *name, bool is_harness) {
  if (self->is_reference)
    name = "reference";
  leave_stage(self);
  if (self->gpu)
    self->gpu->push_range(name);
  self->bench->report_stage(name, is_harness);
  self->stage = name;
}

void trial_stage(trial *self, const char *name) { enter_stage(self, name, false); }

void harness_stage(trial *self, const char *name) { enter_stage(self, name, true); }

void use_card(const trial *self) {
  if (self->gpu)
    take_turn(&self->bench->turns);
}

void leave_card(const trial *self) { end_turn(&self->bench->turns); }

/* ---- Hooks ---- */

static void enter_hook(const trial *self) { fesetenv(&self->float_modes); }

static void leave_hook(trial *self) {
  fegetenv(&self->float_modes);
  fesetenv(FE_DFL_ENV);
}

bool open_buffers(trial *self, arena_layout layout, wm_error *error) {
  wm_task *const task = task_with(&self->task, (buffer_places){0});
  task->state = NULL;
  self->task.alignment = self->impl->alignment;
  const size_t wanted = self->impl->workspace_bytes ? self->impl->workspace_bytes(task) : 0;
  const buffer_offset offset = {(size_t)wm_number(task, "offset"), self->aligned_buffers};
  if (!arena_open(&self->buffers, self->gpu ? self->gpu->space : &HOST_SPACE, &self->task,
                  min_u64(wanted, MAX_WORKSPACE_BYTES), offset, layout, error))
    return false;
  const span workspace = self->buffers.regions[WORKSPACE].part;
  self->task.places.data = self->buffers.data;
  task->workspace = (wm_workspace){workspace.data, workspace.bytes};
  task->stream = self->gpu ? self->gpu->stream : NULL;
  return true;
}

bool set_up(trial *self) {
  if (!trial_settle(self))
    return false;
  enter_hook(self);
  self->returned = self->impl->set_up ? self->impl->set_up(&self->task.visible) : 0;
  leave_hook(self);
  self->is_set_up = trial_settle(self);
  return self->is_set_up;
}

void tear_down(trial *self) {
  if (self->is_set_up && self->impl->tear_down && self->ending != TRIAL_SPOILED_WORKER) {
    trial_stage(self, "tear-down");
    enter_hook(self);
    self->impl->tear_down(&self->task.visible);
    leave_hook(self);
  }
  self->is_set_up = false;
}

static void reset_buffers(void *context) {
  const trial *const self = context;
  arena_reset(&self->buffers, self->poison);
}

static void call_impl(void *context) {
  trial *const self = context;
  enter_hook(self);
  const double start_s = now_s();
  const int returned = self->impl->run(&self->task.visible);
  self->call_s = now_s() - start_s;
  leave_hook(self);
  self->returned = self->returned ? self->returned : returned;
  self->uncollected = self->impl->collect && !returned;
}

static void collect_outputs(trial *self) {
  if (!self->uncollected)
    return;
  self->uncollected = false;
  enter_hook(self);
  const int returned = self->impl->collect(&self->task.visible);
  leave_hook(self);
  self->returned = self->returned ? self->returned : returned;
}

static void call_and_collect(void *context) {
  call_impl(context);
  collect_outputs(context);
}

static bool check_traced_call(void *context) {
  trial *const self = context;
  const char *const stage = self->stage;
  const bool right = trial_settle(self) && verify_repeat(self, false);
  trial_stage(self, stage);
  return right;
}

job job_of(trial *self) {
  return (job){
      .reset = reset_buffers, .call = call_impl, .check = check_traced_call, .context = self};
}

job whole_job_of(trial *self) {
  job whole = job_of(self);
  whole.call = call_and_collect;
  return whole;
}

/* ---- Waiting, and errors ---- */

/* Only a built-in implementation is sure to return CUDA's codes; a plug-in's 2 can be anything. */
static bool returns_cuda_codes(const trial *self) {
  const impl_entry *const entry = find_impl(self->bench->data.family, self->impl->name);
  return entry && entry->built_in;
}

static bool fail_for_code(trial *self, const char *how, int code, bool is_cuda_code) {
  const cuda_error known = self->gpu ? self->gpu->explain(code) : (cuda_error){0};
  if (known.out_of_memory && is_cuda_code) {
    self->ending = TRIAL_STOPS_RUN;
    wm_fail(self->error, "the card ran out of memory in stage %s", self->stage);
  }
  if (!known.name)
    return trial_stop(self, STATUS_FAIL, "%s error %d in stage %s", how, code, self->stage);
  return trial_stop(self, STATUS_FAIL, "%s %s (%s, code %d) in stage %s", how, known.name,
                    known.meaning, code, self->stage);
}

bool trial_settle(trial *self) {
  collect_outputs(self);
  const int pending = self->gpu ? self->gpu->take_error() : 0;
  wm_error error;
  if (!self->buffers.space->finish(&error)) {
    self->ending = TRIAL_SPOILED_WORKER;
    return trial_stop(self, STATUS_CRASH, "%s, in stage %s", error.text, self->stage);
  }
  if (pending)
    return fail_for_code(self, "a CUDA call failed with", pending, true);
  if (self->returned && *self->task.explanation.text)
    return trial_stop(self, STATUS_FAIL, "in stage %s: %s", self->stage,
                      self->task.explanation.text);
  return !self->returned ||
         fail_for_code(self, "it returned", self->returned, returns_cuda_codes(self));
}

bool trial_call(trial *self) {
  reset_buffers(self);
  if (!trial_settle(self))
    return false;
  /* No wait follows this, since another process could then replace the garbage. */
  if (self->gpu && !self->bench->under)
    self->gpu->spoil_shared();
  call_impl(self);
  return trial_settle(self);
}

sample timed_call(trial *self) {
  if (self->gpu)
    return self->gpu->time(&self->work, self->gated, self->method->timing && self->method->cold);
  reset_buffers(self);
  call_impl(self);
  return (sample){.us = self->call_s * 1e6};
}
