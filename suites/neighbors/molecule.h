/* Where the neighbors family's atoms come from: a generated scene or a file. Lengths are in nm. */
#ifndef WARPMARK_SUITES_NEIGHBORS_MOLECULE_H
#define WARPMARK_SUITES_NEIGHBORS_MOLECULE_H

#include "reference/lattice.h"
#include "support/text.h"

/* One allocation. */
typedef struct {
  uint64_t count;
  double box[9]; /* as in wm_neighbors_args */
  vec atoms[];
} molecule;

#define SCENE_NAMES "liquid,slab,droplet,unordered,outside"
typedef enum { SCENE_LIQUID, SCENE_SLAB, SCENE_DROPLET, SCENE_UNORDERED, SCENE_OUTSIDE } atom_scene;

#define BOX_NAMES "auto,open,rectangular,triclinic,sheared"
typedef enum { BOX_AUTO, BOX_OPEN, BOX_RECTANGULAR, BOX_TRICLINIC, BOX_SHEARED } box_kind;

molecule *generate_molecule(atom_scene scene, box_kind kind, uint64_t count, double cutoff,
                            uint64_t key) __attribute__((returns_nonnull));

/* Puts the atoms in the order of a Hilbert curve through the cell, or through their bounding cube.
 */
void order_atoms(molecule *system);

void *read_molecule(const char *path, uint64_t *n, wm_error *error);

/* For the readers. */
typedef struct {
  text_file text;
  vec *atoms;
  uint64_t count;
  double box[9];
} molecule_reader;

void add_atom(molecule_reader *reader, vec position);
/* Reads columns [start, start + width) of a line, counted from zero, as a number. */
bool read_column(const text_file *text, const char *line, size_t start, size_t width,
                 const char *name, double *value, wm_error *error);

bool read_pdb(molecule_reader *reader, wm_error *error);

#endif
