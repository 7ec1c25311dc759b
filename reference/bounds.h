/* The CPU box of a set of points. Pointers in the arguments are host pointers. */
#ifndef WARPMARK_REFERENCE_BOUNDS_H
#define WARPMARK_REFERENCE_BOUNDS_H

#include "warpmark/bounds.h"

void bounds_reference(const wm_bounds_args *args);

#endif
