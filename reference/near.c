#include "reference/near.h"

#include <stdlib.h>

#include "kit/values.h"
#include "reference/sort.h"
#include "support/base.h"

/* A cell's three numbers share one key. Cells grow where there would be more than MOST_CELLS. */
enum { KEY_BITS = 21, MOST_CELLS = 1 << 20 };

/* One system's cells, which count from `low` along each side of the basis. */
typedef struct {
  cell_basis basis;
  double band;
  double low[3];
  double cells_per_side[3];
  int32_t cells[3];
  int32_t span[3]; /* a neighbour is at most this many cells away */
} system_cells;

typedef struct {
  vec position; /* wrapped into the cell */
  int32_t wraps[3];
  uint32_t atom;
} wrapped_atom;

/* The last three are sorted by system and then by key. */
struct near_index {
  const wm_pairs_args *args;
  system_cells *systems;
  wrapped_atom *atoms;
  uint64_t *keys;
  uint32_t *system_of;
};

/* ---- The index ---- */

static vec position_of(const wm_pairs_args *args, uint64_t atom) {
  vec position = {{0}};
  for (uint64_t k = 0; k < 3; k++)
    position.at[k] = real_at(args->type, args->positions, atom * args->stride + k);
  return position;
}

double pairs_farthest(const wm_pairs_args *args, uint64_t system) {
  double squared = 0;
  for (uint64_t i = args->system_offsets[system]; i < args->system_offsets[system + 1]; i++) {
    const vec position = position_of(args, i);
    squared = fmax(squared, vec_dot(position, position));
  }
  return sqrt(squared);
}

cell_basis pairs_basis(const wm_pairs_args *args, uint64_t system) {
  double cell[9];
  bool periodic[3];
  for (uint64_t i = 0; i < COUNT_OF(cell); i++) {
    cell[i] = real_at(args->type, args->cells, COUNT_OF(cell) * system + i);
    periodic[i / 3] = args->periodic[3 * system + i / 3] != 0;
  }
  return basis_of(cell, periodic);
}

static void divide_periodic(system_cells *self, int k, double reach) {
  const double reaches = basis_width(&self->basis, k) / reach;
  self->cells[k] = (int32_t)fmin(fmax(reaches, 1), MOST_CELLS);
  self->cells_per_side[k] = self->cells[k];
  self->span[k] = (int32_t)ceil(self->cells[k] / reaches);
}

static void divide_open(system_cells *self, int k, double reach, const wm_pairs_args *args,
                        uint64_t system) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (uint64_t i = args->system_offsets[system]; i < args->system_offsets[system + 1]; i++) {
    const double along = vec_dot(self->basis.dual[k], position_of(args, i));
    low = fmin(low, along);
    high = fmax(high, along);
  }
  self->low[k] = low;
  self->cells_per_side[k] = 1 / fmax(reach, (high - low) / MOST_CELLS);
  self->cells[k] = (int32_t)((high - low) * self->cells_per_side[k]) + 1;
  self->span[k] = 1;
}

/* The system has at least one atom. */
static system_cells measure_system(const wm_pairs_args *args, uint64_t system) {
  system_cells self = {.basis = pairs_basis(args, system)};
  self.band =
      basis_band(&self.basis, args->cutoff, pairs_farthest(args, system), epsilon_of(args->type));
  /* The second band is for the rounding of an atom's cell. */
  const double reach = args->cutoff + 2 * self.band;
  for (int k = 0; k < 3; k++)
    if (self.basis.periodic[k])
      divide_periodic(&self, k, reach);
    else
      divide_open(&self, k, reach, args, system);
  return self;
}

static uint64_t key_of(int32_t x, int32_t y, int32_t z) {
  return ((uint64_t)z << KEY_BITS | (uint64_t)y) << KEY_BITS | (uint64_t)x;
}

static wrapped_atom wrap_atom(const system_cells *system, vec position, uint64_t *key) {
  wrapped_atom wrapped = {.position = position};
  int32_t cell[3];
  for (int k = 0; k < 3; k++) {
    const double along = vec_dot(system->basis.dual[k], position);
    const double wraps = system->basis.periodic[k] ? floor(along) : 0;
    wrapped.wraps[k] = (int32_t)wraps;
    wrapped.position = vec_sub(wrapped.position, vec_scale(system->basis.side[k], wraps));
    cell[k] = (int32_t)((along - wraps - system->low[k]) * system->cells_per_side[k]);
    cell[k] = cell[k] < system->cells[k] ? cell[k] : system->cells[k] - 1;
  }
  *key = key_of(cell[0], cell[1], cell[2]);
  return wrapped;
}

/* The atoms' numbers by system and key, for the caller to free. It spoils the keys. */
static uint32_t *sorted_order(const near_index *self, uint64_t *keys) {
  const uint64_t n = self->args->n;
  uint32_t *const order = allocate_large(n, sizeof *order);
  for (uint64_t i = 0; i < n; i++)
    order[i] = (uint32_t)i;
  sort_ranks(keys, order, n);
  if (self->args->systems > 1) {
    for (uint64_t i = 0; i < n; i++)
      keys[i] = self->system_of[order[i]];
    sort_ranks(keys, order, n);
  }
  return order;
}

near_index *near_open(const wm_pairs_args *args) {
  const uint64_t n = args->n;
  const uint32_t *const offsets = args->system_offsets;
  near_index *const self = allocate(1, sizeof *self);
  *self = (near_index){.args = args,
                       .systems = allocate(args->systems, sizeof *self->systems),
                       .atoms = allocate_large(n, sizeof *self->atoms),
                       .keys = allocate_large(n, sizeof *self->keys),
                       .system_of = allocate_large(n, sizeof *self->system_of)};
  for (uint32_t system = 0; system < args->systems; system++) {
    if (offsets[system] < offsets[system + 1])
      self->systems[system] = measure_system(args, system);
    for (uint64_t i = offsets[system]; i < offsets[system + 1]; i++)
      self->system_of[i] = system;
  }

#pragma omp parallel for if (n > PARALLEL_MIN)
  for (uint64_t i = 0; i < n; i++)
    wrap_atom(&self->systems[self->system_of[i]], position_of(args, i), &self->keys[i]);
  uint32_t *const order = sorted_order(self, self->keys);
#pragma omp parallel for if (n > PARALLEL_MIN)
  for (uint64_t i = 0; i < n; i++) {
    self->atoms[i] =
        wrap_atom(&self->systems[self->system_of[i]], position_of(args, order[i]), &self->keys[i]);
    self->atoms[i].atom = order[i];
  }
  free(order);
  return self;
}

void near_close(near_index *index) {
  free(index->systems);
  free(index->atoms);
  free(index->keys);
  free(index->system_of);
  free(index);
}

/* ---- Rows ---- */

/* Consecutive sorted atoms, in one image of the cell. */
typedef struct {
  uint64_t first, end;
  int32_t image[3];
  vec translation;
} atom_run;

/* An atom of a run that may be within the cutoff. */
typedef struct {
  const wrapped_atom *atom;
  double squared; /* its distance */
} close_atom;

struct row_finder {
  const near_index *index;
  uint64_t entered; /* the runs are those around this sorted atom's cell; n at first */
  atom_run *runs;
  size_t run_count, run_room;
  close_atom *close; /* of one run */
  size_t close_room;
  near_image *images;
  size_t image_room;
};

row_finder *finder_open(const near_index *index) {
  row_finder *const self = allocate(1, sizeof *self);
  self->index = index;
  self->entered = index->args->n;
  return self;
}

void finder_close(row_finder *finder) {
  free(finder->runs);
  free(finder->close);
  free(finder->images);
  free(finder);
}

static void *with_room(void *array, size_t *room, size_t needed, size_t size) {
  if (needed <= *room)
    return array;
  *room = 2 * needed;
  return must(reallocarray(array, *room, size));
}

/* The first of a system's sorted atoms whose key is at least `key`. */
static uint64_t first_from(const near_index *index, uint32_t system, uint64_t key) {
  uint64_t low = index->args->system_offsets[system];
  uint64_t high = index->args->system_offsets[system + 1];
  while (low < high) {
    const uint64_t middle = (low + high) / 2;
    if (index->keys[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Adds the cells from `at` to `last_x` in its row. Cell numbers run on through the images. Returns
 * where the next image starts, since a run stays in one. */
static int32_t add_run(row_finder *self, uint32_t system, const int32_t at[3], int32_t last_x) {
  const system_cells *const grid = &self->index->systems[system];
  atom_run run = {0};
  int32_t cell[3];
  bool exists = true;
  for (int k = 0; k < 3; k++) {
    run.image[k] = (int32_t)floor((double)at[k] / grid->cells[k]);
    cell[k] = at[k] - run.image[k] * grid->cells[k];
    run.translation = vec_add(run.translation, vec_scale(grid->basis.side[k], run.image[k]));
    exists = exists && (grid->basis.periodic[k] || run.image[k] == 0);
  }
  const int32_t length =
      (int32_t)min_u64((uint64_t)(last_x - at[0]) + 1, (uint64_t)(grid->cells[0] - cell[0]));
  if (exists) {
    run.first = first_from(self->index, system, key_of(cell[0], cell[1], cell[2]));
    run.end = first_from(self->index, system, key_of(cell[0] + length, cell[1], cell[2]));
    self->runs = with_room(self->runs, &self->run_room, self->run_count + 1, sizeof run);
    self->runs[self->run_count++] = run;
  }
  return at[0] + length;
}

static void enter_cell(row_finder *self, uint64_t number) {
  const uint32_t system = self->index->system_of[number];
  const int32_t *const span = self->index->systems[system].span;
  int32_t home[3];
  for (int k = 0; k < 3; k++)
    home[k] = (int32_t)(self->index->keys[number] >> k * KEY_BITS & ((1U << KEY_BITS) - 1));
  self->entered = number;
  self->run_count = 0;
  for (int32_t z = home[2] - span[2]; z <= home[2] + span[2]; z++)
    for (int32_t y = home[1] - span[1]; y <= home[1] + span[1]; y++)
      for (int32_t x = home[0] - span[0]; x <= home[0] + span[0];)
        x = add_run(self, system, (const int32_t[]){x, y, z}, home[0] + span[0]);
}

static bool belongs_in_row(uint32_t atom, const near_image *image, bool half) {
  if (image->atom != atom)
    return !half || image->atom > atom;
  const wm_shift shift = image->shift;
  return half ? is_forward(shift) : (shift.a | shift.b | shift.c) != 0;
}

/* Fills self->close, and returns how many there are. Most atoms are too far, in no pattern that a
 * CPU could predict, so each is written and then kept or not without a branch. */
static size_t find_close(row_finder *self, const atom_run *run, vec own, double farthest) {
  self->close =
      with_room(self->close, &self->close_room, run->end - run->first, sizeof(close_atom));
  close_atom *const close = self->close;
  const vec translation = run->translation;
  const wrapped_atom *const end = self->index->atoms + run->end;
  size_t count = 0;
  for (const wrapped_atom *other = self->index->atoms + run->first; other < end; other++) {
    /* In this order the opposite pair gets exactly the opposite vector. */
    const vec between = vec_add(vec_sub(other->position, own), translation);
    const double squared = vec_dot(between, between);
    close[count] = (close_atom){other, squared};
    count += squared < farthest * farthest;
  }
  return count;
}

near_row find_row(row_finder *finder, uint64_t number) {
  const near_index *const index = finder->index;
  const uint32_t system = index->system_of[number];
  if (finder->entered == index->args->n || index->keys[finder->entered] != index->keys[number] ||
      index->system_of[finder->entered] != system)
    enter_cell(finder, number);

  const double cutoff = index->args->cutoff;
  const double band = index->systems[system].band;
  const double surely = fmax(cutoff - band, 0);
  const wrapped_atom own = index->atoms[number];
  size_t count = 0;
  for (size_t r = 0; r < finder->run_count; r++) {
    const atom_run run = finder->runs[r];
    const size_t close = find_close(finder, &run, own.position, cutoff + band);
    finder->images =
        with_room(finder->images, &finder->image_room, count + close, sizeof(near_image));
    for (size_t i = 0; i < close; i++) {
      const wrapped_atom *const other = finder->close[i].atom;
      const double squared = finder->close[i].squared;
      const nearness if_inside = squared < surely * surely ? NEAR_SURELY : NEAR_INSIDE;
      finder->images[count] =
          (near_image){.atom = other->atom,
                       .shift = {run.image[0] - other->wraps[0] + own.wraps[0],
                                 run.image[1] - other->wraps[1] + own.wraps[1],
                                 run.image[2] - other->wraps[2] + own.wraps[2]},
                       .nearness = squared < cutoff * cutoff ? if_inside : NEAR_OUTSIDE};
      count += belongs_in_row(own.atom, &finder->images[count], index->args->half);
    }
  }
  return (near_row){own.atom, count, finder->images};
}
