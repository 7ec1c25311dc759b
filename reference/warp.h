/* The warp operations, lane by lane on the CPU. Pointers in the arguments are host pointers. */
#ifndef WARPMARK_REFERENCE_WARP_H
#define WARPMARK_REFERENCE_WARP_H

#include "warpmark/families.h"
#include "warpmark/kit.h"

void warp_reference(const wm_warp_args *args);
void warp_compare(const wm_warp_args *args, const float *want, wm_verdict *verdict);

#endif
