/* The CPU scan and its comparison. Pointers in the arguments are host pointers. */
#ifndef WARPMARK_REFERENCE_SCAN_H
#define WARPMARK_REFERENCE_SCAN_H

#include "reference/sum.h"
#include "warpmark/kit.h"
#include "warpmark/scan.h"

/* The sums at the start of a piece of the input, from which one thread can go on. */
typedef struct {
  running_sum lanes[4];
  uint32_t whole;
} scan_mark;

uint64_t scan_mark_count(uint64_t n);
void scan_marks(const wm_scan_args *args, scan_mark *marks);

void scan_reference(const wm_scan_args *args);
/* `in` must hold the input, so it differs from `out`. */
void scan_compare(const wm_scan_args *args, const scan_mark *marks, wm_verdict *verdict);

#endif
