/* The lowest energy levels of a harmonic oscillator on a grid, which are close to 0.5, 1.5, 2.5 and
 * so on. */
#include <warpmark/eigen.h>

#include "common.h"

enum { POINTS = 20000, LEVELS = 5 };

int main(void) {
  static double diagonal[POINTS], off_diagonal[POINTS - 1];
  const double spacing = 16.0 / POINTS;
  for (int i = 0; i < POINTS; i++) {
    const double x = (i - POINTS / 2.0) * spacing;
    diagonal[i] = 1 / (spacing * spacing) + x * x / 2;
    if (i > 0)
      off_diagonal[i - 1] = -0.5 / (spacing * spacing);
  }

  double levels[LEVELS];
  wm_eigen_result result;
  const wm_eigen_args args = {.type = WM_F64,
                              .select = WM_EIGEN_BY_INDEX,
                              .n = POINTS,
                              .begin = 0,
                              .end = LEVELS,
                              .diagonal = on_device(diagonal, sizeof diagonal),
                              .off_diagonal = on_device(off_diagonal, sizeof off_diagonal),
                              .eigenvalues = on_device(NULL, sizeof levels),
                              .result = on_device(NULL, sizeof result)};
  CHECK(wm_eigen(WM_TUNED, &args,
                 new_workspace(wm_eigen_workspace_bytes(WM_TUNED, WM_F64, POINTS), NULL), NULL));
  CHECK(cudaMemcpy(&result, args.result, sizeof result, cudaMemcpyDefault));
  CHECK(result.status);
  CHECK(cudaMemcpy(levels, args.eigenvalues, sizeof levels, cudaMemcpyDefault));
  for (int i = 0; i < LEVELS; i++)
    printf("%d: %.4f\n", i, levels[i]);
  return 0;
}
