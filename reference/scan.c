#include "reference/scan.h"

#include <stdlib.h>

#include "kit/types.h"
#include "kit/verdict.h"
#include "support/base.h"

/* In elements: a thread takes a piece at a time, and compares a run at a time. */
enum { PIECE = 1 << 14, RUN = 128 };

/* Every function here that reads values asks this first, so what is not u32 is floats. */
static uint64_t lanes_of(const wm_scan_args *args) {
  switch (args->type) {
  case WM_U32:
  case WM_F32:
    return 1;
  case WM_FLOAT4:
    return 4;
  default:
    refuse_type("the reference scan", args->type);
  }
}

static uint64_t piece_end(const wm_scan_args *args, uint64_t piece) {
  return min_u64(args->n, (piece + 1) * PIECE);
}

uint64_t scan_mark_count(uint64_t n) { return ceil_div(n, PIECE) + 1; }

static scan_mark sum_piece(const wm_scan_args *args, uint64_t piece) {
  const uint64_t lanes = lanes_of(args), end = piece_end(args, piece);
  scan_mark mark = {0};
  if (args->type == WM_U32) {
    for (uint64_t i = piece * PIECE; i < end; i++)
      mark.whole += ((const uint32_t *)args->in)[i];
    return mark;
  }
  for (uint64_t lane = 0; lane < lanes; lane++) {
    running_sum sum = {0};
    for (uint64_t i = piece * PIECE; i < end; i++)
      sum_add(&sum, ((const float *)args->in)[i * lanes + lane]);
    mark.lanes[lane] = sum;
  }
  return mark;
}

void scan_marks(const wm_scan_args *args, scan_mark *marks) {
  const uint64_t pieces = ceil_div(args->n, PIECE);
  marks[0] = (scan_mark){0};
#pragma omp parallel for if (pieces > 2)
  for (uint64_t piece = 0; piece < pieces; piece++)
    marks[piece + 1] = sum_piece(args, piece);
  for (uint64_t piece = 1; piece <= pieces; piece++) {
    marks[piece].whole += marks[piece - 1].whole;
    for (int lane = 0; lane < 4; lane++)
      marks[piece].lanes[lane] = sum_join(marks[piece - 1].lanes[lane], marks[piece].lanes[lane]);
  }
}

static void scan_piece(const wm_scan_args *args, uint64_t piece, const scan_mark *mark) {
  const uint64_t lanes = lanes_of(args), end = piece_end(args, piece);
  if (args->type == WM_U32) {
    uint32_t sum = mark->whole;
    for (uint64_t i = piece * PIECE; i < end; i++) {
      const uint32_t before = sum;
      sum += ((const uint32_t *)args->in)[i];
      ((uint32_t *)args->out)[i] = args->inclusive ? sum : before;
    }
    return;
  }
  for (uint64_t lane = 0; lane < lanes; lane++) {
    double sum = mark->lanes[lane].value;
    for (uint64_t i = piece * PIECE; i < end; i++) {
      const double before = sum;
      sum += (double)((const float *)args->in)[i * lanes + lane];
      ((float *)args->out)[i * lanes + lane] = (float)(args->inclusive ? sum : before);
    }
  }
}

void scan_reference(const wm_scan_args *args) {
  const uint64_t pieces = ceil_div(args->n, PIECE);
  scan_mark *const marks = allocate(pieces + 1, sizeof *marks);
  scan_marks(args, marks);
#pragma omp parallel for if (pieces > 2)
  for (uint64_t piece = 0; piece < pieces; piece++)
    scan_piece(args, piece, &marks[piece]);
  if (args->total && args->type == WM_U32)
    *(uint32_t *)args->total = marks[pieces].whole;
  else if (args->total)
    for (uint64_t lane = 0; lane < lanes_of(args); lane++)
      ((float *)args->total)[lane] = (float)marks[pieces].lanes[lane].value;
  free(marks);
}

/* One lane of consecutive elements: every `stride`th float from `first` to before `end`. */
typedef struct {
  uint64_t first, end, stride;
} float_run;

/* An error up to this is neither wrong nor the worst so far, here or later: a bound only grows. */
static double dull_error(const wm_tally *tally, double bound) {
  if (tally->worst_error == 0 || !isfinite(bound))
    return 0;
  return 0.999 * bound * (tally->worst_error / tally->worst_bound);
}

/* Whether no error of a run is over `limit`. If so, the run has been added to `before`. */
static bool pass_over(const wm_scan_args *args, float_run run, running_sum *before, double limit) {
  const float *const in = args->in, *const out = args->out;
  const bool inclusive = args->inclusive;
  running_sum sum = *before;
  for (uint64_t at = run.first; at < run.end; at += run.stride) {
    const double exclusive = sum.value;
    sum_add(&sum, in[at]);
    if (!(fabs((double)out[at] - (inclusive ? sum.value : exclusive)) <= limit))
      return false;
  }
  *before = sum;
  return true;
}

/* Working out each output's own bound is slow, and most runs have no need of it. */
static void compare_run(const wm_scan_args *args, float_run run, running_sum *sum,
                        const wm_verdict *verdict, wm_tally *tally) {
  const bool peer = verdict->peer, flushes = verdict->flushes;
  if (pass_over(args, run, sum, dull_error(tally, sum_bound_for(sum, peer, flushes))))
    return;
  const float *const in = args->in, *const out = args->out;
  for (uint64_t at = run.first; at < run.end; at += run.stride) {
    if (args->inclusive)
      sum_add(sum, in[at]);
    wm_tally_close(tally, at, (double)out[at], sum->value, sum_bound_for(sum, peer, flushes));
    if (!args->inclusive)
      sum_add(sum, in[at]);
  }
}

static void compare_piece(const wm_scan_args *args, uint64_t piece, const scan_mark *mark,
                          const wm_verdict *verdict, wm_tally *tally) {
  const uint64_t lanes = lanes_of(args), end = piece_end(args, piece);
  if (args->type == WM_U32) {
    const uint32_t *const in = args->in, *const out = args->out;
    const bool inclusive = args->inclusive;
    uint32_t sum = mark->whole;
    for (uint64_t i = piece * PIECE; i < end; i++) {
      wm_tally_equal(tally, i, "wrong value", out[i], inclusive ? sum + in[i] : sum);
      sum += in[i];
    }
    return;
  }
  scan_mark reached = *mark;
  for (uint64_t first = piece * PIECE; first < end; first += RUN)
    for (uint64_t lane = 0; lane < lanes; lane++) {
      const float_run run = {first * lanes + lane, min_u64(first + RUN, end) * lanes, lanes};
      compare_run(args, run, &reached.lanes[lane], verdict, tally);
    }
}

void scan_compare(const wm_scan_args *args, const scan_mark *marks, wm_verdict *verdict) {
  const uint64_t pieces = ceil_div(args->n, PIECE);
#pragma omp parallel if (pieces > 2)
  {
    wm_tally tally = {0};
#pragma omp for nowait
    for (uint64_t piece = 0; piece < pieces; piece++)
      compare_piece(args, piece, &marks[piece], verdict, &tally);
    wm_verdict_add(verdict, "out", &tally);
  }
  if (!args->total)
    return;
  wm_tally tally = {0};
  if (args->type == WM_U32)
    wm_tally_equal(&tally, 0, "wrong value", *(const uint32_t *)args->total, marks[pieces].whole);
  else
    for (uint64_t lane = 0; lane < lanes_of(args); lane++)
      wm_tally_close(&tally, lane, (double)((const float *)args->total)[lane],
                     marks[pieces].lanes[lane].value,
                     sum_bound_for(&marks[pieces].lanes[lane], verdict->peer, verdict->flushes));
  wm_verdict_add(verdict, "total", &tally);
}
