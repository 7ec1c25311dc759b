/* What a worker keeps from case to case. */
#ifndef WARPMARK_HARNESS_WORKBENCH_H
#define WARPMARK_HARNESS_WORKBENCH_H

#include "harness/cases/spec.h"
#include "harness/gpu/gpu.h"
#include "harness/tool.h"
#include "harness/worker/dataset.h"
#include "harness/worker/turns.h"

typedef struct {
  const gpu_api *gpu; /* NULL without one */
  wm_error no_gpu;
  card_turns turns;
  tool under;
  input_file input; /* its family and name alone */
  void *file;       /* what the family read from it */
  dataset data;
  case_spec proven;        /* the small case on which a stand-in for the reference last passed */
  void *synchronising;     /* a search tree of the implementations seen to wait for their stream */
  unsigned futile_retakes; /* cases in a row that stayed disturbed */
  void (*report_stage)(const char *name, bool is_harness);
} workbench;

/* Takes over `contents`, in place of any earlier file's. */
void workbench_use_input(workbench *self, const family_entry *family, const char *name,
                         void *contents);
void workbench_close(workbench *self);

bool is_known_to_synchronise(const workbench *self, const wm_impl_spec *impl);
void remember_synchronising(workbench *self, const wm_impl_spec *impl);

#endif
