/* One input on the host: each step's generated buffers and what is expected of them. It is made
 * once and serves every implementation. */
#ifndef WARPMARK_HARNESS_DATASET_H
#define WARPMARK_HARNESS_DATASET_H

#include "harness/plan/registry.h"
#include "harness/worker/space.h"

enum { MAX_KEPT_STEPS = 4 };

typedef struct {
  bool generated, expected;
  uint32_t step;
  void *in[WM_MAX_BUFFERS], *want[WM_MAX_BUFFERS];
} step_data;

typedef struct {
  const family_entry *family; /* NULL when closed */
  double values[MAX_AXES];
  wm_case c;
  step_data kept[MAX_KEPT_STEPS]; /* later steps share the last one in use */
  size_t kept_count;
  bool for_host;             /* it was opened for a host implementation */
  void *fed[WM_MAX_BUFFERS]; /* inputs that come from the implementation's step before */
  void *got[WM_MAX_BUFFERS]; /* outputs fetched from the device */
} dataset;

static inline size_t buffer_bytes(const wm_buffer *buffer) {
  return buffer->count * wm_row_bytes(buffer);
}
static inline bool is_read(const wm_buffer *buffer) {
  return buffer->role == WM_INPUT || buffer->role == WM_INOUT;
}
static inline bool is_written(const wm_buffer *buffer) {
  return buffer->role == WM_OUTPUT || buffer->role == WM_INOUT;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define FOR_EACH_BUFFER(index, c)                                                                  \
  for (int index = 0; (index) < WM_MAX_BUFFERS && (c)->buffers[index].name; (index)++)

// NOLINTEND(bugprone-macro-parentheses)

/* Fails with the bytes needed and the bytes free. */
bool require_memory(const memory_space *space, size_t bytes, wm_error *error);
bool fail_memory(const memory_space *space, size_t bytes, wm_error *error);

bool dataset_holds(const dataset *self, const family_entry *family, const double *values);
/* Fails only for lack of memory, and is then closed. */
bool dataset_open(dataset *self, const family_entry *family, const double *values, const wm_case *c,
                  bool for_host, wm_error *error);
void dataset_close(dataset *self);

/* Makes or frees the room in `got`, which a host implementation does not need. */
bool dataset_need_got(dataset *self, bool needed, wm_error *error);

/* Valid until the next call. NULL if the family's reference failed. */
const step_data *dataset_step(dataset *self, uint32_t step);
/* Fills the fed inputs from a step's outputs, or with zeros if there are none. */
void dataset_feed(dataset *self, void *const *outputs);

#endif
