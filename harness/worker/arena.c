#include "harness/worker/arena.h"

#include <stdlib.h>
#include <string.h>

#include "kit/types.h"
#include "support/base.h"

enum { GUARD_BYTES = 4096, COMPARE_BYTES = 1 << 20 };
/* What a buffer and the workspace keep when they are put against a fence. */
enum { BUFFER_ALIGNMENT = 16, WORKSPACE_ALIGNMENT = 256 };
enum { BEFORE, AFTER };

/* Host in-out buffers are restored straight from the dataset. */
static bool needs_copy(const memory_space *space, const wm_buffer_spec *buffer) {
  return buffer->role == WM_INOUT && space != &HOST_SPACE;
}

static bool is_fenced(arena_layout layout) {
  return layout == LAYOUT_FENCED_END || layout == LAYOUT_FENCED_START;
}

size_t arena_bytes(const memory_space *space, const task_state *task, size_t workspace_bytes) {
  size_t bytes = workspace_bytes;
  for (size_t i = 0; i < task->buffer_count; i++)
    if (task->buffers[i].role != WM_EXPECTED)
      bytes += buffer_bytes(&task->buffers[i]) * (needs_copy(space, &task->buffers[i]) ? 2 : 1);
  return bytes;
}

/* ---- Placing the regions ---- */

static void place(region *self, char *start, size_t before, size_t bytes, size_t after) {
  self->guards[BEFORE] = (span){start, before};
  self->part = (span){start + before, bytes};
  self->guards[AFTER] = (span){start + before + bytes, after};
}

static bool open_guarded(const arena *self, region *out, size_t bytes, size_t skew) {
  const size_t guard = self->layout == LAYOUT_BARE ? 0 : GUARD_BYTES;
  const size_t whole = guard + skew + bytes + guard;
  out->allocation = (span){self->space->allocate(whole), whole};
  if (out->allocation.data)
    place(out, out->allocation.data, guard + skew, bytes, guard);
  return out->allocation.data != NULL;
}

/* The few bytes that alignment leaves between the buffer and the fence are a guard band too. */
static bool open_fenced(const arena *self, region *out, size_t bytes, size_t skew,
                        size_t alignment) {
  skew %= alignment;
  const size_t aligned = ceil_div(skew + bytes, alignment) * alignment;
  out->allocation = self->space->open_fenced(aligned + GUARD_BYTES);
  char *const start = out->allocation.data;
  if (!start)
    return false;
  if (self->layout == LAYOUT_FENCED_START)
    place(out, start, skew, bytes, GUARD_BYTES);
  else
    place(out, start + out->allocation.bytes - aligned - GUARD_BYTES, GUARD_BYTES + skew, bytes,
          aligned - skew - bytes);
  return true;
}

static bool open_region(arena *self, size_t position, size_t bytes, size_t skew) {
  region *const out = &self->regions[position];
  const size_t alignment = position == WORKSPACE ? WORKSPACE_ALIGNMENT
                                                 : max_u64(BUFFER_ALIGNMENT, self->task->alignment);
  return is_fenced(self->layout) ? open_fenced(self, out, bytes, skew, alignment)
                                 : open_guarded(self, out, bytes, skew);
}

static bool open_buffer(arena *self, size_t position, size_t offset) {
  const wm_buffer_spec *const buffer = &self->task->buffers[position];
  if (!open_region(self, position, buffer_bytes(buffer), offset * type_info(buffer->type)->bytes))
    return false;
  const span part = self->regions[position].part;
  self->data[position] = part.data;
  if (is_written(buffer))
    self->outputs[self->output_count++] = part;
  else
    self->untouched[self->input_count++] = part;
  if (!needs_copy(self->space, buffer))
    return true;
  self->pristine[position] = self->space->allocate(part.bytes);
  return self->pristine[position] != NULL;
}

static bool open_regions(arena *self, size_t workspace_bytes, buffer_offset offset) {
  for (size_t i = 0; i < self->task->buffer_count; i++)
    if (self->task->buffers[i].role != WM_EXPECTED &&
        !open_buffer(self, i, offset.except >> i & 1 ? 0 : offset.elements))
      return false;
  if (!open_region(self, WORKSPACE, workspace_bytes, 0))
    return false;
  self->outputs[self->output_count] = self->regions[WORKSPACE].part;
  if (self->layout != LAYOUT_BARE)
    self->space->fill(self->regions[WORKSPACE].part.data, POISON, workspace_bytes);

  self->untouched_count = self->input_count;
  for (const region *one = self->regions; one < self->regions + REGIONS; one++)
    for (int side = BEFORE; side <= AFTER; side++)
      if (one->guards[side].bytes)
        self->untouched[self->untouched_count++] = one->guards[side];
  return true;
}

bool arena_open(arena *self, const memory_space *space, const task_state *task,
                size_t workspace_bytes, buffer_offset offset, arena_layout layout,
                wm_error *error) {
  *self = (arena){.space = space, .task = task, .layout = layout};
  const size_t bytes = arena_bytes(space, task, workspace_bytes);
  if (!require_memory(space, bytes, error))
    return false;
  if (open_regions(self, workspace_bytes, offset))
    return true;
  arena_close(self);
  return fail_memory(space, bytes, error);
}

void arena_close(arena *self) {
  for (size_t i = 0; i < REGIONS; i++) {
    const span allocation = self->regions[i].allocation;
    if (allocation.data && is_fenced(self->layout))
      self->space->close_fenced(allocation);
    else if (allocation.data)
      self->space->release(allocation.data, allocation.bytes);
    if (i < WM_MAX_BUFFERS && self->pristine[i] && self->space != &HOST_SPACE)
      self->space->release(self->pristine[i], self->regions[i].part.bytes);
  }
  *self = (arena){0};
}

/* ---- Filling them ---- */

/* Two bytes that are repeated over a region's guard bands. Each region has its own, so that copying
 * one band into another shows. */
static uint16_t guard_pattern(const arena *self, size_t position) {
  /* Repeated, these are NaN as a float of 16, 32 or 64 bits. The sign bit gives more of them. */
  enum { FIRST_NAN = 0x7FF1, NANS_PER_SIGN = 10, SIGN = 0x8000 };
  /* And these are a huge float, and a small positive integer's high bits. */
  enum { FIRST_HUGE = 0x7B01, FIRST_SMALL = 0x0001 };
  if (self->guard_values == GUARDS_NAN)
    return (uint16_t)((FIRST_NAN + position % NANS_PER_SIGN) |
                      (position < NANS_PER_SIGN ? 0 : SIGN));
  const bool real =
      position != WORKSPACE && type_info(self->task->buffers[position].type)->kind == KIND_REAL;
  return (uint16_t)((real ? FIRST_HUGE : FIRST_SMALL) + position);
}

static void fill_guards(const arena *self) {
  span guards[2 * REGIONS];
  uint16_t patterns[2 * REGIONS];
  size_t count = 0;
  for (size_t i = 0; i < REGIONS; i++)
    for (int side = BEFORE; side <= AFTER; side++)
      if (self->regions[i].guards[side].bytes) {
        guards[count] = self->regions[i].guards[side];
        patterns[count++] = guard_pattern(self, i);
      }
  self->space->fill_patterns(guards, patterns, count);
}

void arena_load(arena *self, void *const *in, guard_values values) {
  self->guard_values = values;
  fill_guards(self);
  for (size_t i = 0; i < self->task->buffer_count; i++) {
    const wm_buffer_spec *const buffer = &self->task->buffers[i];
    const size_t bytes = self->regions[i].part.bytes;
    if (buffer->role == WM_INPUT)
      self->space->upload(self->data[i], in[i], bytes);
    else if (needs_copy(self->space, buffer))
      self->space->upload(self->pristine[i], in[i], bytes);
    else if (buffer->role == WM_INOUT)
      self->pristine[i] = in[i];
  }
  self->untouched_digest = self->space->digest(self->untouched, self->untouched_count);
}

void arena_reset(const arena *self, int byte) {
  for (size_t i = 0; i < self->task->buffer_count; i++) {
    const wm_role role = self->task->buffers[i].role;
    if (role == WM_OUTPUT)
      self->space->fill(self->data[i], byte, self->regions[i].part.bytes);
    else if (role == WM_INOUT)
      self->space->copy(self->data[i], self->pristine[i], self->regions[i].part.bytes);
  }
}

uint64_t arena_output_digest(const arena *self) {
  return self->space->digest(self->outputs, self->output_count);
}

/* ---- Finding what was touched ---- */

/* `deed` is "a write" or the like. */
static bool fail_outside(const arena *self, size_t position, const char *address, const char *deed,
                         wm_error *error) {
  const char *const start = self->regions[position].part.data;
  const bool workspace = position == WORKSPACE;
  const char *const name = workspace ? "workspace" : self->task->buffers[position].name;
  const size_t element = workspace ? 1 : row_bytes(&self->task->buffers[position]);
  if (address < start)
    return wm_fail(error, "%s before the start of a buffer: %s[-%zu]", deed, name,
                   (size_t)ceil_div((size_t)(start - address), element));
  return wm_fail(error, "%s past the end of a buffer: %s[%zu]", deed, name,
                 (size_t)(address - start) / element);
}

/* Reports the changed byte that is nearest to the buffer. */
static bool guard_intact(const arena *self, size_t position, int side, wm_error *error) {
  const span guard = self->regions[position].guards[side];
  if (guard.bytes == 0)
    return true;
  unsigned char *const band = allocate(guard.bytes, 1);
  self->space->download(band, guard.data, guard.bytes);
  const uint16_t pattern = guard_pattern(self, position);
  bool ok = true;
  for (size_t distance = 0; ok && distance < guard.bytes; distance++) {
    const size_t at = side == BEFORE ? guard.bytes - 1 - distance : distance;
    const char *const address = (const char *)guard.data + at;
    if (band[at] != pattern_byte(pattern, address))
      ok = fail_outside(self, position, address, "a write", error);
  }
  free(band);
  return ok;
}

static bool input_unchanged(const arena *self, size_t position, const char *original,
                            wm_error *error) {
  const wm_buffer_spec *const buffer = &self->task->buffers[position];
  const span part = self->regions[position].part;
  char *const piece = allocate(COMPARE_BYTES, 1);
  bool ok = true;
  for (size_t at = 0; ok && at < part.bytes; at += COMPARE_BYTES) {
    const size_t bytes = min_u64(COMPARE_BYTES, part.bytes - at);
    self->space->download(piece, (char *)part.data + at, bytes);
    for (size_t i = 0; ok && i < bytes; i++)
      if (piece[i] != original[at + i])
        ok = wm_fail(error, "an input was changed: %s[%zu]", buffer->name,
                     (at + i) / row_bytes(buffer));
  }
  free(piece);
  return ok;
}

bool arena_intact(const arena *self, void *const *in, wm_error *error) {
  if (self->space->digest(self->untouched, self->untouched_count) == self->untouched_digest)
    return true;
  for (size_t i = 0; i < REGIONS; i++)
    if (!guard_intact(self, i, BEFORE, error) || !guard_intact(self, i, AFTER, error))
      return false;
  for (size_t i = 0; i < self->task->buffer_count; i++)
    if (self->task->buffers[i].role == WM_INPUT && !input_unchanged(self, i, in[i], error))
      return false;
  return wm_fail(error, "an input was changed");
}

bool arena_explains_fault(const arena *self, const void *address, wm_error *explanation) {
  for (size_t i = 0; is_fenced(self->layout) && i < REGIONS; i++) {
    const span mapped = self->regions[i].allocation;
    const uintptr_t first = (uintptr_t)mapped.data - FENCE_BYTES;
    if (mapped.data && (uintptr_t)address - first < mapped.bytes + 2 * FENCE_BYTES) {
      fail_outside(self, i, address, "a read or write", explanation);
      return true;
    }
  }
  return false;
}
