/* Access to arrays whose element type is chosen at run time. */
#ifndef WARPMARK_REFERENCE_VALUES_H
#define WARPMARK_REFERENCE_VALUES_H

#include <float.h>

#include "warpmark/plugin.h"

/* Loops shorter than this stay on one thread. */
enum { PARALLEL_MIN = 1 << 15 };

static inline bool is_real(wm_type type) {
  return type == WM_F32 || type == WM_F64 || type == WM_FLOAT4;
}

static inline double epsilon_of(wm_type type) {
  return type == WM_F64 ? DBL_EPSILON : (double)FLT_EPSILON;
}

/* A float4 counts as four reals. */
static inline double real_at(wm_type type, const void *array, uint64_t i) {
  return type == WM_F64 ? ((const double *)array)[i] : (double)((const float *)array)[i];
}

static inline void set_real(wm_type type, void *array, uint64_t i, double value) {
  if (type == WM_F64)
    ((double *)array)[i] = value;
  else
    ((float *)array)[i] = (float)value;
}

/* The bits of a value of any type. */
static inline uint64_t bits_at(wm_type type, const void *array, uint64_t i) {
  if (type == WM_U8)
    return ((const uint8_t *)array)[i];
  if (type == WM_U64 || type == WM_F64) {
    uint64_t wide = 0;
    __builtin_memcpy(&wide, (const char *)array + i * 8, 8);
    return wide;
  }
  uint32_t narrow = 0;
  __builtin_memcpy(&narrow, (const char *)array + i * 4, 4);
  return narrow;
}

static inline void set_bits(wm_type type, void *array, uint64_t i, uint64_t bits) {
  const uint32_t narrow = (uint32_t)bits;
  if (type == WM_U8)
    ((uint8_t *)array)[i] = (uint8_t)bits;
  else if (type == WM_U64 || type == WM_F64)
    __builtin_memcpy((char *)array + i * 8, &bits, 8);
  else
    __builtin_memcpy((char *)array + i * 4, &narrow, 4);
}

static inline uint64_t value_count(const wm_buffer *buffer) {
  return buffer->count * (buffer->columns ? buffer->columns : 1) *
         (buffer->type == WM_FLOAT4 ? 4 : 1);
}

/* Compares the bits of `count` values. */
void compare_bits(wm_type type, const void *got, const void *want, uint64_t count, const char *name,
                  wm_verdict *verdict);

#endif
