#include "harness/tune/search.h"

#include <math.h>
#include <stdlib.h>

#include "support/base.h"

/* A search visits one valid point in this many, and draws one visit in this many at random. */
enum { VISITED_SHARE = 6, SAMPLED_SHARE = 4 };
enum { MOST_VISITS = 1000 };

size_t count_points(const search_grid *grid) {
  size_t count = 1;
  for (size_t i = 0; i < grid->rank; i++)
    count *= grid->sizes[i];
  return count;
}

void positions_of(const search_grid *grid, size_t point, size_t positions[WM_MAX_KNOBS]) {
  for (size_t i = 0; i < grid->rank; i++) {
    positions[i] = point % grid->sizes[i];
    point /= grid->sizes[i];
  }
}

search_state search_start(const search_grid *grid, bool exhaustive, uint64_t seed) {
  const size_t count = count_points(grid);
  return (search_state){.grid = *grid,
                        .point_count = count,
                        .exhaustive = exhaustive || count <= FEW_SETTINGS,
                        .seed = seed,
                        .seen = allocate(count, sizeof(bool))};
}

void search_free(search_state *self) {
  free(self->seen);
  free(self->visits);
  *self = (search_state){0};
}

/* ---- Neighbours ---- */

/* Moves a point along one dimension. False if that leaves the grid. */
static bool step(const search_grid *grid, size_t *point, size_t dimension, long distance) {
  long stride = 1;
  for (size_t i = 0; i < dimension; i++)
    stride *= (long)grid->sizes[i];
  const long size = (long)grid->sizes[dimension];
  const long position = (long)*point / stride % size + distance;
  *point = (size_t)((long)*point + distance * stride);
  return position >= 0 && position < size;
}

static bool find_on_line(const search_state *self, size_t centre, long distance, size_t *found) {
  for (size_t i = 0; i < self->grid.rank; i++)
    for (long sign = -1; sign <= 1; sign += 2) {
      *found = centre;
      if (step(&self->grid, found, i, sign * distance) && !self->seen[*found])
        return true;
    }
  return false;
}

static size_t nearest_position(const search_grid *grid, size_t dimension, double value) {
  const double *const values = grid->values[dimension];
  size_t nearest = 0;
  for (size_t i = 1; i < grid->sizes[dimension]; i++)
    if (fabs(values[i] - value) < fabs(values[nearest] - value))
      nearest = i;
  return nearest;
}

/* Knobs often trade against each other, as threads do against items a thread. This moves one a
 * step, and another as far as it takes to keep their product. */
static bool find_by_trade(const search_state *self, size_t centre, size_t *found) {
  const search_grid *const grid = &self->grid;
  size_t at[WM_MAX_KNOBS];
  positions_of(grid, centre, at);
  for (size_t i = 0; i < grid->rank; i++)
    for (size_t k = 0; k < grid->rank; k++)
      for (long sign = -1; i != k && sign <= 1; sign += 2) {
        *found = centre;
        if (!step(grid, found, i, sign))
          continue;
        const double product = grid->values[i][at[i]] * grid->values[k][at[k]];
        const double moved = grid->values[i][(long)at[i] + sign];
        if (product == 0 || moved == 0)
          continue;
        step(grid, found, k, (long)nearest_position(grid, k, product / moved) - (long)at[k]);
        if (!self->seen[*found])
          return true;
      }
  return false;
}

static bool find_on_diagonal(const search_state *self, size_t centre, size_t *found) {
  for (size_t i = 0; i < self->grid.rank; i++)
    for (size_t k = 0; k < i; k++)
      for (unsigned signs = 0; signs < 4; signs++) {
        *found = centre;
        if (step(&self->grid, found, i, signs & 1 ? 1 : -1) &&
            step(&self->grid, found, k, signs & 2 ? 1 : -1) && !self->seen[*found])
          return true;
      }
  return false;
}

/* The nearest come first. The far ones double in distance, to cross a bump in a long list. */
static bool find_neighbour(const search_state *self, size_t centre, size_t *found) {
  if (find_on_line(self, centre, 1, found) || find_by_trade(self, centre, found) ||
      find_on_line(self, centre, 2, found) || find_on_diagonal(self, centre, found))
    return true;
  for (long distance = 3; distance < (long)self->point_count; distance += distance / 2)
    if (find_on_line(self, centre, distance, found))
      return true;
  return false;
}

static bool next_to_fastest(search_state *self, size_t *point) {
  for (;;) {
    search_visit *centre = NULL;
    for (size_t i = 0; i < self->visit_count; i++) {
      search_visit *const visit = &self->visits[i];
      if (!visit->used_up && isfinite(visit->us) && (!centre || visit->us < centre->us))
        centre = visit;
    }
    if (!centre)
      return false;
    if (find_neighbour(self, centre->point, point))
      return true;
    centre->used_up = true;
  }
}

size_t neighbours_of_fastest(const search_state *self, size_t points[2 * WM_MAX_KNOBS]) {
  const search_visit *fastest = NULL;
  for (size_t i = 0; i < self->visit_count; i++)
    if (!fastest || self->visits[i].us < fastest->us)
      fastest = &self->visits[i];
  size_t count = 0;
  for (size_t i = 0; fastest && i < self->grid.rank; i++)
    for (long sign = -1; sign <= 1; sign += 2) {
      points[count] = fastest->point;
      count += step(&self->grid, &points[count], i, sign);
    }
  return count;
}

/* ---- The search ---- */

static size_t draw_point(search_state *self) {
  size_t point = wm_random(self->seed, self->sampled++) % self->point_count;
  while (self->seen[point])
    point = (point + 1) % self->point_count;
  return point;
}

/* The random sample tells what share of the points is valid. */
static size_t visit_limit(const search_state *self) {
  const size_t valid = self->point_count * (self->sampled_valid + 1) / (self->sampled + 1);
  return min_u64(max_u64(valid / VISITED_SHARE, FEW_SETTINGS), MOST_VISITS);
}

bool search_next(search_state *self, size_t *point) {
  const size_t limit = visit_limit(self);
  const size_t counted = self->visit_count - self->forgiven;
  if (self->visit_count + self->ruled_out == self->point_count ||
      (!self->exhaustive && counted >= limit))
    return false;
  self->last_was_sampled =
      self->exhaustive || counted < limit / SAMPLED_SHARE || !next_to_fastest(self, point);
  if (self->last_was_sampled)
    *point = draw_point(self);
  self->seen[*point] = true;
  return true;
}

void search_report(search_state *self, size_t point, double us) {
  self->sampled_valid += self->last_was_sampled;
  self->visits = grow(self->visits, self->visit_count, sizeof *self->visits);
  self->visits[self->visit_count++] = (search_visit){.point = point, .us = us};
}

void search_rule_out(search_state *self) { self->ruled_out++; }

void search_extend(search_state *self) { self->forgiven = self->visit_count; }
