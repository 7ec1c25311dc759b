#include <stdlib.h>
#include <string.h>

#include "suites/neighbors/molecule.h"

static const size_t MAX_FILE_BYTES = (size_t)4 << 30;

void add_atom(molecule_reader *reader, vec position) {
  reader->atoms = grow(reader->atoms, reader->count, sizeof position);
  reader->atoms[reader->count++] = position;
}

bool read_column(const text_file *text, const char *line, size_t start, size_t width,
                 const char *name, double *value, wm_error *error) {
  char field[32] = "";
  if (strnlen(line, start + width) < start + width)
    return text_fail(text, error, "the line ends before column %zu, where %s ends", start + width,
                     name);
  memcpy(field, line + start, min_u64(width, sizeof field - 1));
  const char *const word = trim(field);
  return (parse_real(word, value) && fabs(*value) < 1e9) ||
         text_fail(text, error, "%s in columns %zu-%zu is '%s', not a number below 1e9", name,
                   start + 1, start + width, word);
}

void *read_molecule(const char *path, uint64_t *n, wm_error *error) {
  molecule_reader reader = {0};
  molecule *system = NULL;
  if (text_open(&reader.text, path, MAX_FILE_BYTES, error) && read_pdb(&reader, error)) {
    system = allocate_large(1, sizeof *system + reader.count * sizeof(vec));
    *n = system->count = reader.count;
    memcpy(system->box, reader.box, sizeof reader.box);
    for (uint64_t i = 0; i < reader.count; i++)
      system->atoms[i] = reader.atoms[i];
  }
  free(reader.atoms);
  text_close(&reader.text);
  return system;
}
