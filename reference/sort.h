/* The CPU's stable sort of pairs. Pointers in the arguments are host pointers. */
#ifndef WARPMARK_REFERENCE_SORT_H
#define WARPMARK_REFERENCE_SORT_H

#include "warpmark/sort.h"

void sort_reference(const wm_sort_args *args);

/* Sorts `ranks` stably by `keys`, which it leaves as they were. */
void sort_ranks(const uint64_t *keys, uint32_t *ranks, uint64_t n);

#endif
