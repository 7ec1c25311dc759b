/* CPU bisection, and a check that solves nothing again. Pointers in the arguments are host
 * pointers. */
#ifndef WARPMARK_REFERENCE_EIGEN_H
#define WARPMARK_REFERENCE_EIGEN_H

#include "reference/sturm.h"
#include "warpmark/kit.h"

void eigen_reference(const wm_eigen_args *args);
void eigen_compare(const wm_eigen_args *args, const scaled_matrix *matrix, wm_verdict *verdict);

#endif
