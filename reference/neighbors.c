#include "reference/neighbors.h"

#include <stdlib.h>

#include "kit/values.h"
#include "reference/atoms.h"
#include "support/base.h"

/* The largest coordinate that warpmark/neighbors.h allows. */
static double coordinate_limit(wm_type type, double cutoff, const lattice *cell) {
  const double limit = cutoff / (CUTOFF_BANDS * BAND_EPSILONS * epsilon_of(type));
  if (!cell->skewed)
    return limit;
  const vec b = cell->side[1];
  const vec c = cell->side[2];
  const double growth_y = 1 + fabs(c.at[1]) / c.at[2];
  const double growth_x = 1 + fabs(c.at[0]) / c.at[2] + growth_y * fabs(b.at[0]) / b.at[1];
  return limit / fmax(growth_x, growth_y);
}

static double largest_coordinate(vec p) {
  return fmax(fabs(p.at[0]), fmax(fabs(p.at[1]), fabs(p.at[2])));
}

bool neighbors_check_range(wm_type type, double cutoff, const lattice *cell, const vec *atoms,
                           uint64_t count, wm_error *error) {
  const double limit = coordinate_limit(type, cutoff, cell);
  for (uint64_t i = 0; i < count; i++) {
    /* Any atom may come first in its block, and so be wrapped, once the atoms are reordered. */
    const double farthest =
        fmax(largest_coordinate(atoms[i]), largest_coordinate(lattice_wrap(cell, atoms[i])));
    if (farthest > limit)
      return wm_fail(error,
                     "atom %ju, or its image in the cell, has a coordinate of %.4g nm, but this "
                     "type and cutoff allow %.4g nm at most%s",
                     (uintmax_t)i + 1, farthest, limit, type == WM_F32 ? "; use -a type=f64" : "");
  }
  return true;
}

/* The span of a block's images, measured from its first atom. */
typedef struct {
  vec low;
  vec high;
  double longest; /* images longer than this are left out */
} block_span;

static void add_image(vec image, void *context) {
  block_span *const span = context;
  if (vec_dot(image, image) > span->longest * span->longest)
    return;
  for (int k = 0; k < 3; k++) {
    span->low.at[k] = fmin(span->low.at[k], image.at[k]);
    span->high.at[k] = fmax(span->high.at[k], image.at[k]);
  }
}

/* An atom half a cell from its block's first has several nearest images. With a positive `tie`, the
 * box holds all that are within it of being nearest, and so holds every right answer's box. */
static aabb bound_block(const atom_system *system, uint64_t block, double tie) {
  const vec *const atoms = system->atoms + block * WM_BLOCK_ATOMS;
  const double half_width = lattice_width(&system->cell) / 2;
  block_span span = {0};
  for (uint32_t i = 1; i < atoms_in(system, block); i++) {
    const vec offset = lattice_nearest(&system->cell, vec_sub(atoms[i], atoms[0]));
    span.longest = HUGE_VAL;
    add_image(offset, &span);
    span.longest = vec_length(offset) + tie;
    if (tie > 0 && span.longest >= half_width)
      lattice_images(&system->cell, offset, (vec){{span.longest, span.longest, span.longest}},
                     add_image, &span);
  }
  return (aabb){
      vec_add(lattice_wrap(&system->cell, atoms[0]), vec_scale(vec_add(span.low, span.high), 0.5)),
      vec_scale(vec_sub(span.high, span.low), 0.5)};
}

static aabb *bound_blocks(const atom_system *system, double tie) {
  aabb *const boxes = allocate(system->blocks, sizeof *boxes);
#pragma omp parallel for if (system->blocks > PARALLEL_BLOCKS)
  for (uint64_t block = 0; block < system->blocks; block++)
    boxes[block] = bound_block(system, block, tie);
  return boxes;
}

static uint32_t flags_of(const atom_system *system, const aabb *x, uint64_t y) {
  uint32_t flags = 0;
  for (uint32_t i = 0; i < atoms_in(system, y); i++) {
    const vec d = vec_sub(system->atoms[y * WM_BLOCK_ATOMS + i], x->center);
    flags |= (uint32_t)(lattice_gap(&system->cell, d, x->extent, system->cutoff) < system->cutoff)
             << i;
  }
  return __builtin_popcount(flags) > WM_MAX_SPARSE_FLAGS ? UINT32_MAX : flags;
}

/* Counts each y's tiles into ends[y] or, given arguments to write to, writes them from ends[y - 1].
 */
static void search(const atom_system *system, const aabb *boxes, double reach, uint64_t *ends,
                   const wm_neighbors_args *out) {
  cell_grid grid = grid_open(&system->cell, boxes, NULL, system->blocks, reach);
#pragma omp parallel if (system->blocks > PARALLEL_BLOCKS)
  {
    candidates near = candidates_open(system->blocks);
#pragma omp for schedule(dynamic, 8)
    for (uint64_t y = system->y_begin; y < system->y_end; y++) {
      uint64_t next = out && y > 0 ? ends[y - 1] : 0;
      for (uint64_t i = 0, count = candidates_of(&near, &grid, boxes, y, reach); i < count; i++) {
        const uint32_t x = near.blocks[i];
        if (box_gap(&system->cell, &boxes[x], &boxes[y], reach) >= reach)
          continue;
        if (out && next < out->capacity) {
          out->tiles[next] = (wm_tile){x, (uint32_t)y};
          out->flags[next] = x == y ? UINT32_MAX : flags_of(system, &boxes[x], y);
        }
        next++;
      }
      if (!out)
        ends[y] = next;
    }
    candidates_close(&near);
  }
  grid_close(&grid);
}

/* Turns the counts into running totals, and returns the last. */
static uint64_t count_tiles(const atom_system *system, const aabb *boxes, double reach,
                            uint64_t *ends) {
  search(system, boxes, reach, ends, NULL);
  for (uint64_t y = 1; y < system->blocks; y++)
    ends[y] += ends[y - 1];
  return system->blocks ? ends[system->blocks - 1] : 0;
}

void neighbors_reference(const wm_neighbors_args *args) {
  atom_system system = system_open(args);
  aabb *boxes = bound_blocks(&system, 0);
  for (uint64_t i = 0; i < 4 * system.blocks; i++) {
    set_real(args->type, args->centers, i, i % 4 < 3 ? boxes[i / 4].center.at[i % 4] : 0);
    set_real(args->type, args->extents, i, i % 4 < 3 ? boxes[i / 4].extent.at[i % 4] : 0);
  }
  free(boxes);
  boxes = read_boxes(args);
  uint64_t *const ends = allocate(system.blocks, sizeof *ends);
  const uint64_t tiles = count_tiles(&system, boxes, system.cutoff, ends);
  search(&system, boxes, system.cutoff, ends, args);
  *args->result =
      (wm_neighbors_result){.tiles = tiles, .status = tiles > args->capacity ? WM_FAULT_FULL : 0};
  free(ends);
  free(boxes);
  system_close(&system);
}

uint64_t neighbors_most_tiles(const wm_neighbors_args *args) {
  atom_system system = system_open(args);
  system.y_begin = 0;
  system.y_end = system.blocks;
  aabb *const boxes = bound_blocks(&system, 2 * system.band);
  uint64_t *const ends = allocate(system.blocks, sizeof *ends);
  const uint64_t tiles = count_tiles(&system, boxes, system.cutoff + 8 * system.band, ends);
  free(ends);
  free(boxes);
  system_close(&system);
  /* The spare room is for boxes around other images than the nearest, which the check allows. */
  return min_u64(tiles + tiles / 32 + system.blocks, system.blocks * (system.blocks + 1) / 2);
}

/* An atom of a later number that is within the cutoff of one atom. */
typedef struct {
  uint32_t atom;
  double squared; /* its distance */
} partner;

enum { PARTNERS_AT_ONCE = 256 };

/* One thread's record of the blocks that have atoms near those of a block y. */
typedef struct {
  block_contact *with;                /* by x */
  uint32_t *touched;                  /* each x that has pairs */
  uint64_t count;                     /* of those */
  partner partners[PARTNERS_AT_ONCE]; /* that are not entered yet */
} contact_book;

static void enter_partners(const atom_system *system, uint64_t atom, size_t count,
                           contact_book *book) {
  const double sure = fmax(0, system->cutoff - 4 * system->band);
  const uint32_t bit = (uint32_t)1 << atom % WM_BLOCK_ATOMS;
  for (size_t i = 0; i < count; i++) {
    const partner near = book->partners[i];
    const uint32_t x = near.atom / WM_BLOCK_ATOMS;
    if (book->with[x].pairs++ == 0)
      book->touched[book->count++] = x;
    book->with[x].any |= bit;
    book->with[x].sure |= near.squared < sure * sure ? bit : 0;
  }
}

/* Most atoms are too far, in no pattern that a CPU could predict, so each is written and then kept
 * or not without a branch. */
static void add_partners(const atom_system *system, const cell_grid *grid, uint64_t atom,
                         contact_book *book) {
  const vec own = system->atoms[atom];
  const lattice cell = system->cell;
  const double limit = system->cutoff * system->cutoff;
  size_t count = 0;
  for (cell_walk walk = walk_cells(grid, (aabb){.center = own}, system->cutoff); next_cell(&walk);)
    for (uint64_t i = grid->starts[walk.cell + 1];
         i > grid->starts[walk.cell] && grid->entries[i - 1] > atom; i--) {
      const uint32_t other = grid->entries[i - 1];
      const vec d = lattice_round(&cell, vec_sub(system->atoms[other], own));
      const double squared = vec_dot(d, d);
      book->partners[count] = (partner){other, squared};
      count += squared < limit;
      if (count == PARTNERS_AT_ONCE) {
        enter_partners(system, atom, count, book);
        count = 0;
      }
    }
  enter_partners(system, atom, count, book);
}

void neighbors_find_pairs(const wm_neighbors_args *args, contact_range *ranges,
                          block_contact *contacts, uint64_t room) {
  atom_system system = system_open(args);
  cell_grid grid = grid_open(&system.cell, NULL, system.atoms, system.count, system.cutoff * 0.7);
  uint64_t used = 0;
#pragma omp parallel if (system.blocks > PARALLEL_BLOCKS)
  {
    contact_book book = {.with = allocate(system.blocks, sizeof *book.with),
                         .touched = allocate(system.blocks, sizeof *book.touched)};
#pragma omp for schedule(dynamic, 4)
    for (uint64_t y = system.y_begin; y < system.y_end; y++) {
      book.count = 0;
      for (uint32_t i = 0; i < atoms_in(&system, y); i++)
        add_partners(&system, &grid, y * WM_BLOCK_ATOMS + i, &book);
      ranges[y] =
          (contact_range){__atomic_fetch_add(&used, book.count, __ATOMIC_RELAXED), book.count};
      if (ranges[y].first + book.count > room)
        abort(); /* blocks with a pair of near atoms always form a tile */
      for (uint64_t i = 0; i < book.count; i++) {
        const uint32_t x = book.touched[i];
        book.with[x].x = x;
        contacts[ranges[y].first + i] = book.with[x];
        book.with[x] = (block_contact){0};
      }
    }
    free(book.with);
    free(book.touched);
  }
  grid_close(&grid);
  system_close(&system);
}
