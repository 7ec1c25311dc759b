/* The buffers and workspace that one implementation works on, and what surrounds each of them. */
#ifndef WARPMARK_HARNESS_ARENA_H
#define WARPMARK_HARNESS_ARENA_H

#include "harness/worker/dataset.h"

enum { WORKSPACE = WM_MAX_BUFFERS, REGIONS };
_Static_assert(3 * REGIONS <= MAX_SPANS, "one digest takes each region and its two guard bands");

/* As floats the first is NaN and the second huge, so no output can hide behind both. */
enum { POISON = 0xFF, OTHER_POISON = 0x7E };

typedef enum {
  LAYOUT_GUARDED,      /* a guard band on each side */
  LAYOUT_FENCED_END,   /* unmapped addresses follow each buffer as closely as alignment allows */
  LAYOUT_FENCED_START, /* and here they precede it */
  LAYOUT_BARE /* no guards and no poison, which would hide stray reads from a memory checker */
} arena_layout;

/* What a stray read of a guard band finds. A sum shows a NaN; a minimum, a maximum or a comparison
 * passes over it, and shows an extreme number instead. */
typedef enum { GUARDS_NAN, GUARDS_EXTREME } guard_values;

/* A bit for each of a task's buffers. */
typedef uint32_t buffer_set;
_Static_assert(WM_MAX_BUFFERS <= 32, "a buffer_set has a bit for each buffer");

typedef struct {
  size_t elements;   /* by which each buffer is misaligned */
  buffer_set except; /* these stay aligned */
} buffer_offset;

typedef struct {
  span allocation;
  span part;      /* what the implementation may touch */
  span guards[2]; /* before and after it */
} region;

typedef struct {
  const memory_space *space;
  const task_state *task;
  arena_layout layout;
  guard_values guard_values;
  region regions[REGIONS];
  void *data[WM_MAX_BUFFERS];
  void *pristine[WM_MAX_BUFFERS]; /* what in-out buffers are restored from */
  span outputs[REGIONS];          /* the workspace follows the last output */
  size_t output_count;
  span untouched[3 * REGIONS]; /* the inputs, then every guard band */
  size_t input_count;
  size_t untouched_count;
  uint64_t untouched_digest;
} arena;

size_t arena_bytes(const memory_space *space, const task_state *task, size_t workspace_bytes);

/* Fails only for lack of memory, or of fenced memory. Call arena_close either way. */
bool arena_open(arena *self, const memory_space *space, const task_state *task,
                size_t workspace_bytes, buffer_offset offset, arena_layout layout, wm_error *error);
void arena_close(arena *self);

/* Fills the inputs and the guard bands. `in` must stay valid until the next load. */
void arena_load(arena *self, void *const *in, guard_values values);
/* Fills the outputs with a byte and restores the in-out buffers. */
void arena_reset(const arena *self, int byte);
uint64_t arena_output_digest(const arena *self);

/* Fails if a guard band or an input has changed. */
bool arena_intact(const arena *self, void *const *in, wm_error *error);

/* If an address is in a fence, says which element of which buffer it would be. */
bool arena_explains_fault(const arena *self, const void *address, wm_error *explanation);

#endif
