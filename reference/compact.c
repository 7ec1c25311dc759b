#include "reference/compact.h"

#include <stdlib.h>

#include "support/base.h"

enum { PIECE = 1 << 16 };

static bool is_kept(const wm_compact_args *args, uint64_t i) {
  return args->flags ? args->flags[i] != 0 : args->in[i] < args->below;
}

void compact_reference(const wm_compact_args *args) {
  const uint64_t pieces = ceil_div(args->n, PIECE);
  uint64_t *const offsets = allocate(pieces + 1, sizeof *offsets);
#pragma omp parallel for if (pieces > 1)
  for (uint64_t piece = 0; piece < pieces; piece++) {
    uint64_t count = 0;
    for (uint64_t i = piece * PIECE, end = min_u64(args->n, i + PIECE); i < end; i++)
      count += is_kept(args, i);
    offsets[piece + 1] = count;
  }
  for (uint64_t piece = 0; piece < pieces; piece++)
    offsets[piece + 1] += offsets[piece];
#pragma omp parallel for if (pieces > 1)
  for (uint64_t piece = 0; piece < pieces; piece++)
    /* Writing every item and advancing only past the kept ones avoids an unpredictable branch. */
    for (uint64_t i = piece * PIECE, to = offsets[piece]; to < offsets[piece + 1]; i++) {
      args->out[to] = args->in[i];
      to += is_kept(args, i);
    }
  *args->count = offsets[pieces];
  free(offsets);
}
