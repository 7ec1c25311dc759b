/* Which point of a grid to time next. It knows nothing of knobs or workers.
 *
 * It starts with a random sample. Then it keeps trying the neighbours of the fastest point that
 * still has some, so it walks downhill, and moves to the next valley when one is used up. */
#ifndef WARPMARK_HARNESS_SEARCH_H
#define WARPMARK_HARNESS_SEARCH_H

#include "warpmark/terms.h"

/* A grid with no more points than this is searched whole. */
enum { FEW_SETTINGS = 32 };

typedef struct {
  size_t rank;
  size_t sizes[WM_MAX_KNOBS];
  const double *values[WM_MAX_KNOBS]; /* along each dimension, rising; borrowed */
} search_grid;

typedef struct {
  size_t point;
  double us;    /* infinite if it may not win */
  bool used_up; /* all of its neighbours have been tried */
} search_visit;

typedef struct {
  search_grid grid;
  size_t point_count;
  bool exhaustive;
  uint64_t seed;
  bool *seen; /* by point */
  search_visit *visits;
  size_t visit_count;
  size_t ruled_out; /* points that were seen, and proved not to be valid */
  size_t sampled;   /* points that were drawn at random */
  size_t sampled_valid;
  bool last_was_sampled;
  size_t forgiven; /* visits that do not count towards the limit */
} search_state;

size_t count_points(const search_grid *grid);
/* A point is a number whose digits are its positions. */
void positions_of(const search_grid *grid, size_t point, size_t positions[WM_MAX_KNOBS]);

search_state search_start(const search_grid *grid, bool exhaustive, uint64_t seed);
void search_free(search_state *self);

/* False when the search is over. Each point that it gives must be reported in one of two ways. */
bool search_next(search_state *self, size_t *point);
void search_report(search_state *self, size_t point, double us);
void search_rule_out(search_state *self);
/* Allows as many visits again, after the leaders have turned out to be wrong. */
void search_extend(search_state *self);

/* The points that are one step from the fastest, along one dimension. Returns how many. */
size_t neighbours_of_fastest(const search_state *self, size_t points[2 * WM_MAX_KNOBS]);

#endif
