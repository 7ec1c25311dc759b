/* A cell grid over boxes or points, which makes the search for near pairs linear. */
#ifndef WARPMARK_REFERENCE_GRID_H
#define WARPMARK_REFERENCE_GRID_H

#include <stdint.h>

#include "reference/lattice.h"

/* Cell numbers wrap around on every axis, in open space too, so sparse systems need few cells. */
typedef struct {
  vec to_cells[3];
  int64_t size[3];
  uint64_t *starts;  /* of each cell's entries */
  uint32_t *entries; /* the items that overlap a cell, ascending */
} cell_grid;

/* The items are `boxes` or, if that is NULL, `points`. */
cell_grid grid_open(const lattice *cell, const aabb *boxes, const vec *points, uint64_t count,
                    double cutoff);
void grid_close(cell_grid *grid);

/* Steps through the cells that hold everything within `reach` of a box. Each comes once. */
typedef struct {
  const cell_grid *grid;
  int64_t first[3], count[3], step[3];
  uint64_t cell;
} cell_walk;

cell_walk walk_cells(const cell_grid *grid, aabb box, double reach);
/* Sets `cell`, or returns false at the end. */
bool next_cell(cell_walk *walk);

#endif
