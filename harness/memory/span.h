/* A stretch of host or device memory. */
#ifndef WARPMARK_HARNESS_SPAN_H
#define WARPMARK_HARNESS_SPAN_H

#include <stddef.h>

typedef struct {
  void *data;
  size_t bytes;
} span;

/* The longest list of spans that an operation takes. */
enum { MAX_SPANS = 64 };

#endif
