#ifndef WARPMARK_HARNESS_PLOT_H
#define WARPMARK_HARNESS_PLOT_H

#include "harness/results/result.h"

/* Draws NAME.svg for each family and variant that has times. Beside each go NAME.dat and NAME.gp,
 * and `gnuplot NAME.gp` draws it again. */
bool plot_result(const result_file *run, const char *folder, wm_error *error);

#endif
