/* The CPU sums by key and their comparison. Pointers in the arguments are host pointers. */
#ifndef WARPMARK_REFERENCE_SEGSUM_H
#define WARPMARK_REFERENCE_SEGSUM_H

#include "reference/sum.h"
#include "warpmark/kit.h"
#include "warpmark/segsum.h"

/* The state at the start of a piece of the input, from which one thread can go on. */
typedef struct {
  uint64_t runs; /* that have ended */
  running_sum open;
} segsum_mark;

uint64_t segsum_mark_count(uint64_t n);
void segsum_marks(const wm_segsum_args *args, segsum_mark *marks);

void segsum_reference(const wm_segsum_args *args);
void segsum_compare(const wm_segsum_args *args, const segsum_mark *marks, wm_verdict *verdict);

#endif
