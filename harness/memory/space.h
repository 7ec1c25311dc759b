/* Where an implementation's buffers live: host or device memory. The verifier is written once
 * against this table. */
#ifndef WARPMARK_HARNESS_SPACE_H
#define WARPMARK_HARNESS_SPACE_H

#include "harness/memory/span.h"
#include "warpmark/kit.h"

/* How far the unmapped addresses reach on each side of fenced memory. */
#define FENCE_BYTES ((size_t)1 << 30)

/* The byte that fill_patterns puts at an address. Hosts and cards are little-endian. */
static inline unsigned char pattern_byte(uint16_t pattern, const void *address) {
  return (unsigned char)((uintptr_t)address % 2 ? pattern >> 8 : pattern);
}

typedef struct {
  const char *name;
  size_t (*free_bytes)(void);
  void *(*allocate)(size_t bytes); /* aligned to 256 bytes, or NULL */
  void (*release)(void *data, size_t bytes);
  /* At least that many bytes, of which both ends touch a fence. Its data is NULL on failure. */
  span (*open_fenced)(size_t bytes);
  void (*close_fenced)(span mapped);
  void (*upload)(void *to, const void *host, size_t bytes);
  void (*download)(void *host, const void *from, size_t bytes);
  void (*copy)(void *to, const void *from, size_t bytes);
  void (*fill)(void *to, int byte, size_t bytes);
  /* Repeats each span's own pattern over it. This is for a few thousand bytes. */
  void (*fill_patterns)(const span *spans, const uint16_t *patterns, size_t count);
  uint64_t (*digest)(const span *spans, size_t count);
  /* Waits for all work on every stream. False if anything has failed so far. */
  bool (*finish)(wm_error *error);
} memory_space;

/* Its allocations are zeroed. */
extern const memory_space HOST_SPACE;

#endif
