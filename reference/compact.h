/* The CPU selection. Pointers in the arguments are host pointers. */
#ifndef WARPMARK_REFERENCE_COMPACT_H
#define WARPMARK_REFERENCE_COMPACT_H

#include "warpmark/compact.h"

void compact_reference(const wm_compact_args *args);

#endif
