/* An implementation that gives the right answers in place of the CPU reference, which may be far
 * too slow. It must first pass a whole trial against that reference, on the same case made small.
 */
#include <math.h>
#include <stdlib.h>

#include "harness/cases/knobs.h"
#include "harness/plugins/takes.h"
#include "harness/worker/hooks.h"
#include "harness/worker/isolation.h"
#include "harness/worker/trial.h"

/* Up to this product of its sizes, a case is taken to be quick on the CPU. */
static const double SMALL_VOLUME = 0x1p24;

/* The task with which the stand-in runs a case: no offset, and its default setting. */
static task_state task_for(const family_entry *family, const wm_impl_spec *impl,
                           const task_state *described) {
  task_state task = *described;
  set_axis_value(&task, offset_axis(family), 0);
  task.config = config_of(impl, DEFAULT_SETTING);
  task.visible.context = impl->context;
  return task;
}

static bool can_run(const workbench *bench, const family_entry *family, const wm_impl_spec *impl,
                    const task_state *described) {
  const task_state task = task_for(family, impl, described);
  wm_error unused;
  return (impl->flags & WM_ON_HOST || bench->gpu) &&
         impl_takes(family, impl, task.values, &unused) &&
         !(impl->unsupported && impl->unsupported(&task.visible));
}

/* Halves the largest size until the case is small. Halving keeps a size a multiple of a tile. */
static case_spec made_small(const case_spec *spec, const wm_impl_spec *impl) {
  const family_entry *const family = spec->family;
  case_spec small = *spec;
  small.impl = impl;
  small.setting = DEFAULT_SETTING;
  small.values[offset_axis(family)] = 0;
  while (volume_of(&small) > SMALL_VOLUME) {
    double *largest = NULL;
    for (size_t axis = 0; axis < family->axis_count; axis++) {
      double *const size = &small.values[axis];
      if (is_size_axis(family, axis) && *size >= 2 * fmax(family->axes[axis].low, 1) &&
          (!largest || *size > *largest))
        largest = size;
    }
    if (!largest)
      break;
    *largest = floor(*largest / 2);
  }
  derive_n(&small);
  return small;
}

static bool is_same_case(const case_spec *a, const case_spec *b) {
  bool same = a->impl == b->impl;
  for (size_t axis = 0; same && axis < a->family->axis_count; axis++)
    same = a->values[axis] == b->values[axis];
  return same;
}

/* A stand-in that is wrong stops the trial. One that skips the small case is only left unproven. */
static bool prove(trial *self, const trial_request *wanted, const case_spec *small) {
  const trial_request test = {
      .spec = *small,
      .seed = wanted->seed,
      .method = {.threads = wanted->method.threads, .reference = REFERENCE_NAME},
      .is_reference = true};
  result_case result;
  self->ending = run_trial(self->bench, &test, &result, self->error);
  use_threads(wanted->method.threads);
  if (result.status == STATUS_PASS)
    self->bench->proven = *small;
  const bool ok =
      !is_wrong(result.status) ||
      trial_stop(self, STATUS_FAIL, "its reference is wrong, as %s: %s", result.id, result.reason);
  case_free(&result);
  return ok;
}

/* The user's choice holds at any size, and the family's only where the CPU would be slow. */
static const wm_impl_spec *named_stand_in(const trial *self, const case_spec *spec) {
  const family_entry *const family = spec->family;
  const bool is_small = volume_of(spec) <= SMALL_VOLUME;
  const impl_entry *named =
      self->method->reference ? find_impl(family, self->method->reference) : NULL;
  if (!named && !is_small && family->spec.fast_reference) {
    named = find_impl(family, family->spec.fast_reference);
    if (!named)
      stop_for_misuse("the fast_reference of %s is '%s', which is none of its implementations",
                      family->spec.name, family->spec.fast_reference);
  }
  /* It is no test to compare an implementation with itself, and a file cannot be made smaller. */
  if (!named || named == find_impl(family, REFERENCE_NAME) || family->has_expect ||
      (is_small ? &named->spec == self->impl : self->bench->file != NULL))
    return NULL;
  return &named->spec;
}

bool choose_stand_in(trial *self, const trial_request *wanted, const task_state *described) {
  const case_spec *const spec = &wanted->spec;
  const wm_impl_spec *const impl = named_stand_in(self, spec);
  if (!impl || !can_run(self->bench, spec->family, impl, described))
    return true;
  if (volume_of(spec) > SMALL_VOLUME &&
      self->impl == &find_impl(spec->family, REFERENCE_NAME)->spec)
    return trial_stop(self, STATUS_SKIP, "%s stands in for it at this size", impl->name);

  const case_spec small = made_small(spec, impl);
  if (!is_same_case(&small, &self->bench->proven) && !prove(self, wanted, &small))
    return false;
  if (!is_same_case(&small, &self->bench->proven))
    return true;
  self->stand_in = impl;
  set_text(&self->result->reference, impl->name);
  self->result->reference_checked_on = id_of(&small, &self->bench->input);
  return true;
}

/* It runs between guards like any other, and its outputs go where the reference's would. */
static bool answer(trial *self) {
  wm_error error;
  use_card(self);
  trial_stage(self, "reference");
  if (!open_buffers(self, LAYOUT_GUARDED, &error))
    return trial_stop(self, STATUS_SKIP, "%s", error.text);
  arena_load(&self->buffers, self->step->in, GUARDS_NAN);
  if (!set_up(self) || !trial_call(self) || !verify_intact(self))
    return false;
  for (size_t i = 0; i < self->task.buffer_count; i++)
    if (is_written(&self->task.buffers[i]))
      self->buffers.space->download(self->step->want[i], self->buffers.data[i],
                                    self->buffers.regions[i].part.bytes);
  return true;
}

bool ask_stand_in(trial *self) {
  dataset *const data = &self->bench->data;
  result_case result = blank_case();
  trial own = {.bench = self->bench,
               .impl = self->stand_in,
               .method = self->method,
               .gpu = self->stand_in->flags & WM_ON_HOST ? NULL : self->bench->gpu,
               .result = &result,
               .error = self->error,
               .is_reference = true,
               .task = task_for(data->family, self->stand_in, &data->task),
               .step = self->step,
               .poison = POISON};
  own.work = job_of(&own);
  fegetenv(&own.float_modes);
  const bool ok = answer(&own);
  tear_down(&own);
  leave_stage(&own);
  arena_close(&own.buffers);
  leave_card(&own);
  harness_stage(self, "generate");

  if (own.ending != TRIAL_DONE)
    self->ending = own.ending;
  if (ok)
    dataset_answered(data, self->step->step);
  else
    trial_stop(self, result.status, "its reference, %s, gave no answer: %s", own.impl->name,
               result.reason);
  case_free(&result);
  return ok;
}

/* The two may share a library's handle, which a set-up in the middle of the trial would change. */
bool ask_stand_in_ahead(trial *self) {
  dataset *const data = &self->bench->data;
  /* In a longer sequence, a step may be fed by the outputs of the one before. */
  const bool is_known = self->stand_in && data->task.steps == 1;
  for (uint32_t step = 1; is_known && step < data->kept_count; step++) {
    leave_card(self);
    restore_float_modes();
    self->step = dataset_step(data, step);
    if (!self->step->expected && !ask_stand_in(self))
      return false;
  }
  return true;
}
