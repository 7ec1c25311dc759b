#include "reference/lattice.h"

#include <stdint.h>

lattice lattice_from(const double box[9]) {
  lattice cell = {0};
  for (int i = 0; i < 9; i++) {
    cell.side[i / 3].at[i % 3] = box[i];
    cell.periodic |= box[i] != 0;
    cell.skewed |= i % 4 != 0 && box[i] != 0;
  }
  if (!cell.periodic)
    return cell;
  const double ax = box[0], bx = box[3], by = box[4], cx = box[6], cy = box[7], cz = box[8];
  cell.dual[0] = (vec){{1 / ax, -bx / (ax * by), (bx * cy - by * cx) / (ax * by * cz)}};
  cell.dual[1] = (vec){{0, 1 / by, -cy / (by * cz)}};
  cell.dual[2] = (vec){{0, 0, 1 / cz}};
  return cell;
}

double lattice_width(const lattice *cell) {
  double width = HUGE_VAL;
  for (int k = 0; k < 3 && cell->periodic; k++) {
    const double across = 1 / vec_length(cell->dual[k]);
    if (!(cell->side[k].at[k] > 0 && across > 0 && isfinite(across)))
      return 0;
    width = fmin(width, across);
  }
  return width;
}

vec lattice_wrap(const lattice *cell, vec p) {
  vec wrapped = p;
  for (int k = 2; k >= 0; k--)
    wrapped = vec_sub(wrapped, vec_scale(cell->side[k], floor(vec_dot(cell->dual[k], p))));
  return wrapped;
}

/* The multiples of side k that leave coordinate k of `d` within its reach: `count` from `first`. */
typedef struct {
  double first;
  int64_t count;
} multiples;

static multiples multiples_within(const lattice *cell, int k, vec d, vec reach) {
  if (!cell->periodic)
    return (multiples){0, fabs(d.at[k]) <= reach.at[k]};
  const double side = cell->side[k].at[k], first = ceil((d.at[k] - reach.at[k]) / side);
  return (multiples){first, (int64_t)(floor((d.at[k] + reach.at[k]) / side) - first) + 1};
}

static vec shifted(const lattice *cell, int k, vec d, multiples range, int64_t i) {
  return vec_sub(d, vec_scale(cell->side[k], range.first + (double)i));
}

void lattice_images(const lattice *cell, vec d, vec reach, void (*visit)(vec, void *),
                    void *context) {
  const multiples along_c = multiples_within(cell, 2, d, reach);
  for (int64_t k = 0; k < along_c.count; k++) {
    const vec layer = shifted(cell, 2, d, along_c, k);
    const multiples along_b = multiples_within(cell, 1, layer, reach);
    for (int64_t j = 0; j < along_b.count; j++) {
      const vec row = shifted(cell, 1, layer, along_b, j);
      const multiples along_a = multiples_within(cell, 0, row, reach);
      for (int64_t i = 0; i < along_a.count; i++)
        visit(shifted(cell, 0, row, along_a, i), context);
    }
  }
}

static void keep_shorter(vec image, void *context) {
  vec *const best = context;
  if (vec_dot(image, image) < vec_dot(*best, *best))
    *best = image;
}

vec lattice_nearest(const lattice *cell, vec d) {
  vec best = lattice_round(cell, d);
  const double length = vec_length(best);
  if (cell->skewed)
    lattice_images(cell, best, (vec){{length, length, length}}, keep_shorter, &best);
  return best;
}

typedef struct {
  vec extent;
  double least_squared;
} gap_search;

static inline void keep_smaller_gap(vec image, void *context) {
  gap_search *const search = context;
  double squared = 0;
  for (int k = 0; k < 3; k++) {
    const double gap = fabs(image.at[k]) - search->extent.at[k];
    squared += (gap + fabs(gap)) * (gap + fabs(gap)) / 4;
  }
  search->least_squared = squared < search->least_squared ? squared : search->least_squared;
}

double lattice_gap(const lattice *cell, vec d, vec extent, double limit) {
  gap_search search = {extent, limit * limit};
  keep_smaller_gap(lattice_round(cell, d), &search);
  if (cell->skewed && search.least_squared > 0)
    lattice_images(cell, d, vec_add(extent, (vec){{limit, limit, limit}}), keep_smaller_gap,
                   &search);
  return search.least_squared < limit * limit ? sqrt(search.least_squared) : limit;
}
