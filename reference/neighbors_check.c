/* Checks a tile list in three layers: the bounds against the atoms, the tiles and flags against
 * those bounds, and the coverage of every near pair of atoms against no box at all. */
#include <stdlib.h>

#include "kit/verdict.h"
#include "reference/atoms.h"
#include "reference/neighbors.h"
#include "support/base.h"

typedef struct {
  vec low, high;
  uint64_t count;
} image_span;

static void widen(vec image, void *context) {
  image_span *const span = context;
  for (int k = 0; k < 3; k++) {
    span->low.at[k] = fmin(span->low.at[k], image.at[k]);
    span->high.at[k] = fmax(span->high.at[k], image.at[k]);
  }
  span->count++;
}

/* No atom's nearest image is farther from the first than this, which limits the extents. */
static double block_radius(const atom_system *system, const vec *atoms, uint32_t count) {
  double squared = 0;
  for (uint32_t i = 1; i < count; i++) {
    const vec offset = lattice_nearest(&system->cell, vec_sub(atoms[i], atoms[0]));
    squared = fmax(squared, vec_dot(offset, offset));
  }
  return sqrt(squared);
}

static void check_box(const atom_system *system, uint64_t block, aabb box, wm_tally *centers,
                      wm_tally *extents) {
  const vec *const atoms = system->atoms + block * WM_BLOCK_ATOMS;
  const uint32_t count = atoms_in(system, block);
  const double band = system->band, radius = block_radius(system, atoms, count);
  for (int k = 0; k < 3; k++) {
    if (!(fabs(box.center.at[k]) <= 2 * system->scale)) {
      wm_tally_wrong(centers, block, "a centre far from its atoms", box.center.at[k],
                     atoms[0].at[k], radius);
      return;
    }
    if (!(box.extent.at[k] >= 0 && box.extent.at[k] <= radius + band)) {
      wm_tally_wrong(extents, block, "a box that is not tight", box.extent.at[k], 0, radius + band);
      return;
    }
  }
  image_span span = {{{HUGE_VAL, HUGE_VAL, HUGE_VAL}}, {{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}}, 0};
  for (uint32_t i = 0; i < count; i++) {
    const vec d = vec_sub(atoms[i], box.center);
    span.count = 0;
    lattice_images(&system->cell, d, vec_add(box.extent, (vec){{band, band, band}}), widen, &span);
    if (span.count == 0) {
      wm_tally_wrong(extents, block, "an atom outside its box, by distance",
                     lattice_gap(&system->cell, d, box.extent, radius + system->cutoff), 0, band);
      return;
    }
  }
  for (int k = 0; k < 3; k++) {
    const double touched = fmin(-span.low.at[k], span.high.at[k]);
    if (box.extent.at[k] - touched > band) {
      wm_tally_wrong(extents, block, "a box that is not tight", box.extent.at[k], touched, band);
      return;
    }
    tally_keep_worst(extents, fabs(box.extent.at[k] - touched), band);
  }
}

static void check_boxes(const atom_system *system, const aabb *boxes, wm_verdict *verdict) {
#pragma omp parallel if (system->blocks > PARALLEL_BLOCKS)
  {
    wm_tally centers = {0}, extents = {0};
#pragma omp for nowait
    for (uint64_t block = 0; block < system->blocks; block++)
      check_box(system, block, boxes[block], &centers, &extents);
    wm_verdict_add(verdict, "centers", &centers);
    wm_verdict_add(verdict, "extents", &extents);
  }
}

typedef struct {
  const wm_neighbors_args *args;
  const atom_system *system;
  const aabb *boxes;
  cell_grid grid;
  uint64_t *starts, *positions; /* the list's positions, grouped by y */
  bool truncated;
} tile_list;

/* False if a tile names a block that it must not. */
static bool group_by_y(tile_list *list, uint64_t count, wm_verdict *verdict) {
  const atom_system *const system = list->system;
  const wm_tile *const tiles = list->args->tiles;
  wm_tally tally = {0};
  for (uint64_t i = 0; i < count; i++)
    if (tiles[i].y < system->y_begin || tiles[i].y >= system->y_end)
      wm_tally_wrong(&tally, i, "a tile with y outside its range", tiles[i].y,
                     (long double)system->y_begin, (double)(system->y_end - system->y_begin));
    else if (tiles[i].x < tiles[i].y || tiles[i].x >= system->blocks)
      wm_tally_wrong(&tally, i, "a tile with x below y or past the last block", tiles[i].x,
                     tiles[i].y, (double)(system->blocks - 1 - tiles[i].y));
    else
      list->starts[tiles[i].y]++;
  wm_verdict_add(verdict, "tiles", &tally);
  if (tally.wrong)
    return false;
  for (uint64_t y = 1; y <= system->blocks; y++)
    list->starts[y] += list->starts[y - 1];
  for (uint64_t i = count; i-- > 0;)
    list->positions[--list->starts[tiles[i].y]] = i;
  return true;
}

static void check_flags(const tile_list *list, uint64_t position, wm_tally *tally) {
  const atom_system *const system = list->system;
  const wm_tile tile = list->args->tiles[position];
  const uint32_t count = atoms_in(system, tile.y), present = UINT32_MAX >> (WM_BLOCK_ATOMS - count);
  const uint32_t flags = list->args->flags[position] & present;
  const double outer = system->cutoff + system->band;
  uint32_t sure = 0, possible = 0, sure_count = 0;
  bool must_be_full = tile.x == tile.y;
  for (uint32_t i = 0; i < count && !must_be_full; i++) {
    const vec d =
        vec_sub(system->atoms[(uint64_t)tile.y * WM_BLOCK_ATOMS + i], list->boxes[tile.x].center);
    const double gap = lattice_gap(&system->cell, d, list->boxes[tile.x].extent, outer);
    sure |= (uint32_t)(gap < system->cutoff - system->band) << i;
    possible |= (uint32_t)(gap < outer) << i;
    sure_count += sure >> i;
    must_be_full = sure_count > WM_MAX_SPARSE_FLAGS;
  }
  const bool may_be_full = must_be_full || __builtin_popcount(possible) > WM_MAX_SPARSE_FLAGS;
  const uint32_t expected = must_be_full ? present : sure;
  if (flags == present && may_be_full)
    return;
  if (expected & ~flags)
    wm_tally_wrong(tally, position, "a flag that must be set is clear", flags, expected, 0);
  else if (flags & ~possible || __builtin_popcount(flags) > WM_MAX_SPARSE_FLAGS)
    wm_tally_wrong(tally, position, "a flag that must be clear is set", flags, expected, 0);
}

/* The near pairs of a tile whose atom of y is flagged. */
static uint64_t flagged_pairs(const atom_system *system, wm_tile tile, uint32_t flags) {
  const vec *const xs = system->atoms + (uint64_t)tile.x * WM_BLOCK_ATOMS;
  const vec *const ys = system->atoms + (uint64_t)tile.y * WM_BLOCK_ATOMS;
  uint64_t pairs = 0;
  for (uint32_t i = 0; i < atoms_in(system, tile.y); i++)
    for (uint32_t j = tile.x == tile.y ? i + 1 : 0; flags >> i & 1 && j < atoms_in(system, tile.x);
         j++) {
      const vec d = lattice_round(&system->cell, vec_sub(xs[j], ys[i]));
      pairs += vec_dot(d, d) < system->cutoff * system->cutoff;
    }
  return pairs;
}

/* One thread's state. */
typedef struct {
  candidates near;
  uint64_t *listed_at; /* for each x, the position of tile (x, y) plus one */
  wm_tally tiles, flags, blocks;
  uint64_t sure, possible, pairs;
} checker;

static void check_listed(const tile_list *list, uint64_t y, checker *self) {
  const double outer = list->system->cutoff + list->system->band;
  for (uint64_t i = list->starts[y]; i < list->starts[y + 1]; i++) {
    const uint64_t position = list->positions[i];
    const uint32_t x = list->args->tiles[position].x;
    const double gap = box_gap(&list->system->cell, &list->boxes[x], &list->boxes[y], 2 * outer);
    if (self->listed_at[x])
      wm_tally_wrong(&self->tiles, position, "a duplicate tile, by position", (long double)position,
                     (long double)self->listed_at[x] - 1, 0);
    else if (gap >= outer)
      wm_tally_wrong(&self->tiles, position, "a tile of distant boxes, by distance", gap, 0, outer);
    else
      check_flags(list, position, &self->flags);
    self->listed_at[x] = position + 1;
  }
}

static void check_complete(const tile_list *list, uint64_t y, checker *self) {
  const atom_system *const system = list->system;
  const double outer = system->cutoff + system->band;
  for (uint64_t i = 0, count = candidates_of(&self->near, &list->grid, list->boxes, y, outer);
       i < count; i++) {
    const uint32_t x = self->near.blocks[i];
    const double gap = box_gap(&system->cell, &list->boxes[x], &list->boxes[y], outer);
    const bool sure = gap < system->cutoff - system->band;
    self->sure += sure;
    self->possible += gap < outer;
    if (sure && !self->listed_at[x] && !list->truncated)
      wm_tally_wrong(&self->blocks, y, "a missing tile, by x for each y", (long double)NAN, x, 0);
  }
}

static void check_coverage(const tile_list *list, uint64_t y, const block_contact *contacts,
                           uint64_t count, checker *self) {
  for (const block_contact *contact = contacts; contact < contacts + count; contact++) {
    const uint64_t at = self->listed_at[contact->x];
    const uint32_t flags = at ? list->args->flags[at - 1] : 0;
    if (contact->sure & ~flags && at)
      wm_tally_wrong(&self->flags, at - 1, "a near pair of atoms has no flag", flags, contact->sure,
                     0);
    else if (contact->sure & ~flags && !list->truncated)
      wm_tally_wrong(&self->blocks, y, "a missing tile, by x for each y", (long double)NAN,
                     contact->x, 0);
    if (!(contact->any & ~flags))
      self->pairs += contact->pairs;
    else if (flags)
      self->pairs += flagged_pairs(list->system, (wm_tile){contact->x, (uint32_t)y}, flags);
  }
}

static uint64_t check_tiles(const tile_list *list, const contact_range *ranges,
                            const block_contact *contacts, wm_verdict *verdict) {
  const atom_system *const system = list->system;
  uint64_t sure = 0, possible = 0, pairs = 0;
#pragma omp parallel reduction(+ : sure, possible, pairs) if (system->blocks > PARALLEL_BLOCKS)
  {
    checker self = {.near = candidates_open(system->blocks),
                    .listed_at = allocate(system->blocks, sizeof(uint64_t))};
#pragma omp for schedule(dynamic, 4) nowait
    for (uint64_t y = system->y_begin; y < system->y_end; y++) {
      check_listed(list, y, &self);
      const uint64_t missing = self.blocks.wrong;
      check_complete(list, y, &self);
      if (self.blocks.wrong == missing)
        check_coverage(list, y, contacts + ranges[y].first, ranges[y].count, &self);
      for (uint64_t i = list->starts[y]; i < list->starts[y + 1]; i++)
        self.listed_at[list->args->tiles[list->positions[i]].x] = 0;
    }
    wm_verdict_add(verdict, "tiles", &self.tiles);
    wm_verdict_add(verdict, "tiles_of_y", &self.blocks);
    wm_verdict_add(verdict, "flags", &self.flags);
    sure += self.sure;
    possible += self.possible;
    pairs += self.pairs;
    free(self.listed_at);
    candidates_close(&self.near);
  }
  const wm_neighbors_result *const result = list->args->result;
  wm_tally tally = {0};
  if (result->tiles < sure || result->tiles > possible)
    wm_tally_wrong(&tally, 0, "wrong count of tiles", (long double)result->tiles, (long double)sure,
                   (double)(possible - sure));
  wm_tally_equal(&tally, 1, "wrong status", result->status, list->truncated ? WM_FAULT_FULL : 0);
  wm_verdict_add(verdict, "result", &tally);
  return pairs;
}

void neighbors_compare(const wm_neighbors_args *args, const contact_range *ranges,
                       const block_contact *contacts, wm_verdict *verdict) {
  if (args->result->status == WM_FAULT_RANGE) { /* the boxes would not say what is wrong */
    wm_tally tally = {0};
    wm_tally_equal(&tally, 1, "positions refused as too large for the type and cutoff, by status",
                   args->result->status, 0);
    wm_verdict_add(verdict, "result", &tally);
    return;
  }
  atom_system system = system_open(args);
  aabb *const boxes = read_boxes(args);
  const uint64_t count = min_u64(args->result->tiles, args->capacity);
  tile_list list = {.args = args,
                    .system = &system,
                    .boxes = boxes,
                    .starts = allocate(system.blocks + 1, sizeof(uint64_t)),
                    .positions = allocate_large(count, sizeof(uint64_t)),
                    .truncated = args->result->tiles > args->capacity};
  check_boxes(&system, boxes, verdict);
  if (!verdict->buffer && group_by_y(&list, count, verdict)) {
    list.grid = grid_open(&system.cell, boxes, NULL, system.blocks, system.cutoff);
    wm_verdict_fact(verdict, "atoms", args->n);
    wm_verdict_fact(verdict, "tiles", args->result->tiles);
    wm_verdict_fact(verdict, "pairs", check_tiles(&list, ranges, contacts, verdict));
    grid_close(&list.grid);
  }
  free(list.starts);
  free(list.positions);
  free(boxes);
  system_close(&system);
}
