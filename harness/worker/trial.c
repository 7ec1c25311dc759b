#include "harness/worker/trial.h"

#include "harness/cases/knobs.h"
#include "harness/plugins/takes.h"
#include "harness/results/heading.h"
#include "harness/worker/dump.h"
#include "harness/worker/hooks.h"
#include "harness/worker/isolation.h"

/* A case makes at least this many calls, which is what its budget must cover. */
enum { FEWEST_CALLS = 8 };

static bool skip_for(trial *self, const char *reason) {
  return trial_stop(self, STATUS_SKIP, "%s", reason);
}

/* ---- Before the first call ---- */

/* Has the family describe the case, and skips it if anyone declines. */
static bool accept_case(trial *self, const trial_request *wanted, task_state *described) {
  const case_spec *const spec = &wanted->spec;
  wm_error error;
  if (!self->result->host && !self->bench->gpu)
    return skip_for(self, self->bench->no_gpu.text);
  if (!describe_task(described, spec->family, spec->values, wanted->seed, self->bench->file,
                     &error))
    return skip_for(self, error.text);
  if (described->skip)
    return skip_for(self, described->skip);
  if (!impl_takes(spec->family, self->impl, spec->values, &error) ||
      !impl_takes_offset(self->impl, described, spec->values[offset_axis(spec->family)], &error))
    return skip_for(self, error.text);
  self->task = *described;
  self->task.config = config_of(self->impl, spec->setting);
  self->task.visible.context = self->impl->context;
  const char *const reason =
      self->impl->unsupported ? self->impl->unsupported(&self->task.visible) : NULL;
  return !reason || skip_for(self, reason);
}

/* Makes the input, unless the last case had the same one. */
static bool find_dataset(trial *self, const family_entry *family, const task_state *described,
                         const memory_space *space, wm_error *error) {
  dataset *const data = &self->bench->data;
  if (!dataset_holds(data, family, described) || data->stand_in != self->stand_in) {
    dataset_close(data);
    if (!require_memory(space, arena_bytes(space, described, 0), error) ||
        !dataset_open(data, family, described, !self->gpu, error))
      return false;
    data->stand_in = self->stand_in;
  }
  return dataset_need_got(data, self->gpu != NULL, error);
}

static bool prepare(trial *self, const trial_request *wanted) {
  const family_entry *const family = wanted->spec.family;
  task_state described;
  if (!accept_case(self, wanted, &described) || !choose_stand_in(self, wanted, &described))
    return false;

  const memory_space *const space = self->gpu ? self->gpu->space : &HOST_SPACE;
  wm_error error;
  harness_stage(self, "generate");
  if (!find_dataset(self, family, &described, space, &error))
    return skip_for(self, error.text);

  /* The dataset's task has the sizes that `fit` chose, and perhaps another case's offset. */
  self->task = self->bench->data.task;
  self->task.config = config_of(self->impl, wanted->spec.setting);
  set_axis_value(&self->task, offset_axis(family), wanted->spec.values[offset_axis(family)]);
  self->task.visible.context = self->impl->context;
  self->task.visible.step = 0;
  use_card(self);
  const bool bare = self->gpu && self->bench->under == TOOL_SANITIZER;
  return open_buffers(self, bare ? LAYOUT_BARE : LAYOUT_GUARDED, &error) ||
         skip_for(self, error.text);
}

static bool fail_reference(trial *self) {
  char *const why = self->bench->data.task.explanation.text;
  trial_stop(self, STATUS_FAIL, "the family's reference returned an error%s%s", *why ? ": " : "",
             why);
  *why = '\0';
  return false;
}

static bool load_step(trial *self, uint32_t step) {
  harness_stage(self, "generate");
  leave_card(self);
  restore_float_modes();
  dataset_feed(&self->bench->data, step ? self->got : NULL);
  self->task.visible.step = step;
  self->step = dataset_step(&self->bench->data, step);
  if (!self->step)
    return fail_reference(self);
  if (self->stand_in && !self->step->expected && !ask_stand_in(self))
    return false;
  use_card(self);
  self->seen = (output_history){0};
  arena_load(&self->buffers, self->step->in,
             step == self->task.steps ? GUARDS_EXTREME : GUARDS_NAN);
  return true;
}

/* ---- The calls ---- */

static bool dump_outputs(trial *self) {
  if (!self->method->dump_folder || !self->got)
    return true;
  harness_stage(self, "dump");
  for (size_t i = 0; i < self->task.buffer_count; i++) {
    const wm_buffer_spec *const buffer = &self->task.buffers[i];
    const uint64_t rows =
        self->verdict.has_rows[i] ? min_u64(self->verdict.rows[i], buffer->count) : buffer->count;
    if (is_written(buffer) &&
        !dump_buffer(self->method->dump_folder, buffer, self->got[i], rows, self->error)) {
      self->ending = TRIAL_STOPS_RUN;
      return false;
    }
  }
  return true;
}

static void record_output(trial *self) {
  const wm_verdict *const verdict = &self->verdict;
  const wm_family_spec *const family = &self->bench->data.family->spec;
  result_work *const work = &self->result->work;
  self->result->has_work = true;
  work->items = (double)self->task.items;
  work->bytes = (double)(verdict->bytes ? verdict->bytes : self->task.bytes);
  set_text(&work->item, family->item);
  work->ceiling = self->task.reads_only ? CEILING_READ : CEILING_COPY;
  if (self->task.has_no_limit)
    work->ceiling = CEILING_NOT_MEANINGFUL;
  if (self->task.flops > 0) {
    static const flops_kind KINDS[] = {
        [WM_FP32] = FLOPS_FP32, [WM_FP64] = FLOPS_FP64, [WM_TENSOR] = FLOPS_TENSOR};
    work->flops = self->task.flops;
    work->flop_kind = KINDS[self->task.flop_kind];
  }
  work->workspace_bytes = (double)self->buffers.regions[WORKSPACE].part.bytes;
  work->generator = family->version;
  work->impl_version = self->impl->version ? self->impl->version(&self->task.visible) : 0;
  self->result->has_facts = true;
  for (size_t i = 0; i < verdict->fact_count; i++)
    add_fact(self->result, verdict->facts[i].name, verdict->facts[i].value);
}

/* Time spent suspended is not the implementation's, so such a call is made again. */
static bool first_call(trial *self) {
  for (;;) {
    const unsigned suspensions = count_suspensions();
    const double start_s = now_s();
    if (!trial_call(self))
      return false;
    self->first_call_s = now_s() - start_s;
    if (count_suspensions() == suspensions)
      return true;
  }
}

/* The budget and the warm-up go by the first call's time, which must not be a compiler's. */
static bool call_once_compiled(trial *self) {
  if (!self->method->timing || !(self->impl->flags & WM_COMPILES))
    return true;
  trial_stage(self, "warm-up");
  return first_call(self) && verify_repeat(self, false);
}

/* Runs and checks each step. The last one's call is the warm-up. */
static bool run_steps(trial *self) {
  for (uint32_t step = 0; step < self->task.steps; step++) {
    if (step > 0 && !load_step(self, step))
      return false;
    trial_stage(self, "warm-up");
    if (!first_call(self))
      return false;
    char when[32] = "in the first call";
    if (self->task.steps > 1)
      snprintf(when, sizeof when, "in step %u", step + 1);
    if (!verify(self, when)) {
      if (dump_outputs(self) && self->verdict.buffer)
        diagnose(self);
      return false;
    }
  }
  record_output(self);
  if (!dump_outputs(self) || !call_once_compiled(self))
    return false;
  if (self->method->timing && !self->bench->under &&
      self->first_call_s * FEWEST_CALLS > self->method->budget_s)
    return trial_stop(self, STATUS_SKIP,
                      "over budget: one call took %.3g s, so the case would take more than %g s",
                      self->first_call_s, self->method->budget_s);
  return true;
}

static bool capture(trial *self) {
  wm_error error;
  if (!self->gpu || !self->method->tracing || self->bench->under)
    return true;
  trial_stage(self, "capture");
  if (!self->gpu->capture(&self->work, self->method->cold, self->result, &error))
    set_text(&self->result->capture_error, error.text);
  return self->result->status == STATUS_NONE && trial_settle(self);
}

/* Records a graph on the old inputs, for the fresh ones to be replayed through. */
static bool record_graph(trial *self) {
  if (!self->gpu || !self->gated)
    return true;
  trial_stage(self, "record");
  const job whole = whole_job_of(self);
  const graph_outcome outcome = self->gpu->record(&whole);
  self->replayed = outcome == GRAPH_RECORDED && !self->returned;
  self->returned = 0;
  self->task.explanation = (wm_error){""};
  return outcome != GRAPH_UNJOINED ||
         fail_side_stream(self, "a stream forked from the caller's is never joined");
}

static bool run_fresh_inputs(trial *self) {
  if (!load_step(self, self->task.steps))
    return false;
  trial_stage(self, "fresh");
  self->poison = OTHER_POISON;
  if (!verify_ordered_call(self, "on fresh inputs in the same buffers"))
    return false;
  if (!self->replayed)
    return true;
  trial_stage(self, "replay");
  arena_reset(&self->buffers, self->poison);
  self->gpu->replay();
  return trial_settle(self) && verify_again(self, "in a graph replayed on fresh inputs");
}

static bool run_extra_steps(trial *self) {
  const task_state *const task = &self->task;
  const uint32_t count = self->method->timing ? task->extra_steps_in_run : task->extra_steps;
  for (uint32_t extra = 1; extra <= count; extra++) {
    if (!load_step(self, task->steps + extra))
      return false;
    trial_stage(self, "fresh");
    char when[48];
    snprintf(when, sizeof when, "on extra input %u", extra);
    if (!trial_call(self) || !verify(self, when))
      return false;
  }
  return true;
}

static bool run_stages(trial *self) {
  trial_stage(self, "set-up");
  if (self->method->only_profiled)
    return set_up(self) && run_steps(self) && show_profiler(self);
  return set_up(self) && run_steps(self) && verify_streams(self) && take_samples(self) &&
         show_profiler(self) && capture(self) && confirm_time(self) && verify_intact(self) &&
         record_graph(self) && run_fresh_inputs(self) && run_extra_steps(self) &&
         run_fenced(self) && run_misaligned(self);
}

/* Whatever the implementation has changed ends with its case. */
static void clean_up(trial *self) {
  tear_down(self);
  leave_stage(self);
  arena_close(&self->buffers);
  use_threads(0);
  if (self->gpu && self->ending == TRIAL_DONE && !self->gpu->restore_settings())
    self->ending = TRIAL_SPOILED_WORKER;
  leave_card(self);
}

/* A time is reported only for a case that passed every stage. */
static void conclude(trial *self) {
  result_case *const result = self->result;
  if (result->has_failure && self->stand_in)
    trial_stop(self, result->status, "%s, by the answers of %s", result->reason,
               self->stand_in->name);
  if (result->status != STATUS_NONE) {
    drop_time(result);
    return;
  }
  result->status = STATUS_PASS;
  result->has_check = true;
  result->check.worst_error = self->worst.worst_error;
  result->check.bound = self->worst.worst_bound;
  result->check.reproducible = self->reproducible;
  if (!self->method->timing)
    result->check.fenced = self->fenced ? ANSWER_YES : ANSWER_NO;
  if (self->gpu)
    result->check.graph_replay = self->replayed ? ANSWER_YES : ANSWER_NO;
}

trial_ending run_trial(workbench *bench, const trial_request *wanted, result_case *result,
                       wm_error *error) {
  *result = case_heading(&wanted->spec, &bench->input);
  trial self = {.bench = bench,
                .impl = wanted->spec.impl,
                .method = &wanted->method,
                .gpu = result->host ? NULL : bench->gpu,
                .result = result,
                .error = error,
                .is_reference = wanted->is_reference,
                .poison = POISON,
                .reproducible = true};
  self.work = job_of(&self);
  use_threads(wanted->method.threads);
  restore_float_modes();
  fegetenv(&self.float_modes);
  if (bench->gpu)
    bench->gpu->push_range(result->id);
  if (prepare(&self, wanted) && ask_stand_in_ahead(&self) && load_step(&self, 0))
    run_stages(&self);
  clean_up(&self);
  if (bench->gpu)
    bench->gpu->pop_range();
  conclude(&self);
  return self.ending;
}
