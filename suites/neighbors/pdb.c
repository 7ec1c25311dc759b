/* The first frame of a Protein Data Bank file: ATOM and HETATM coordinates, and the CRYST1 cell. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "suites/neighbors/molecule.h"

enum { NAME_COLUMNS = 6, USED_COLUMNS = 54 };
static const double NM_PER_ANGSTROM = 0.1;

/* A long serial number may run into the record's name, as in "ATOM 100000" and "ATOM1000000". */
static bool is_record(const char *line, const char *name) {
  const size_t length = strlen(name);
  return strncasecmp(line, name, length) == 0 &&
         (length == NAME_COLUMNS || strchr(" \t0123456789", line[length]));
}

/* A stray byte in a record's name would hide an atom, and one in its fields would shift the
 * columns. */
static bool check_ascii(const text_file *text, const char *line, size_t columns, wm_error *error) {
  for (size_t i = 0; i < columns && line[i]; i++)
    if (!isprint((unsigned char)line[i]) && !(line[i] == '\t' && columns == NAME_COLUMNS))
      return text_fail(
          text, error,
          "column %zu has the byte 0x%02X; a PDB file's columns are plain ASCII with spaces", i + 1,
          (unsigned char)line[i]);
  return true;
}

static double cosine_of(double degrees) { return degrees == 90 ? 0 : cos(degrees * M_PI / 180); }

static bool read_cell(molecule_reader *reader, const char *line, wm_error *error) {
  static const struct {
    size_t start, width;
    const char *name;
  } FIELDS[] = {{6, 9, "a"},      {15, 9, "b"},    {24, 9, "c"},
                {33, 7, "alpha"}, {40, 7, "beta"}, {47, 7, "gamma"}};
  double values[6];
  for (size_t i = 0; i < 6; i++)
    if (!read_column(&reader->text, line, FIELDS[i].start, FIELDS[i].width, FIELDS[i].name,
                     &values[i], error))
      return false;
  if (values[0] == values[1] && values[1] == values[2] && (values[0] == 0 || values[0] == 1))
    return true; /* the usual stand-in for "no cell" */
  const double a = values[0] * NM_PER_ANGSTROM, b = values[1] * NM_PER_ANGSTROM,
               c = values[2] * NM_PER_ANGSTROM;
  const double alpha = cosine_of(values[3]), beta = cosine_of(values[4]),
               gamma = cosine_of(values[5]);
  const double sine = sqrt(1 - gamma * gamma), along_y = (alpha - beta * gamma) / sine;
  const double box[9] = {a,         0,           0,
                         b * gamma, b * sine,    0,
                         c * beta,  c * along_y, c * sqrt(1 - beta * beta - along_y * along_y)};
  if (!(a > 0 && box[4] > 0 && box[8] > 0))
    return text_fail(&reader->text, error,
                     "these lengths and angles make no cell with a volume; a cell must be periodic "
                     "on all three axes or none");
  memcpy(reader->box, box, sizeof box);
  return true;
}

static bool read_atom(molecule_reader *reader, const char *line, wm_error *error) {
  static const char *const NAMES[] = {"x", "y", "z"};
  vec position;
  for (size_t k = 0; k < 3; k++)
    if (!read_column(&reader->text, line, 30 + 8 * k, 8, NAMES[k], &position.at[k], error))
      return false;
  add_atom(reader, vec_scale(position, NM_PER_ANGSTROM));
  return true;
}

bool read_pdb(molecule_reader *reader, wm_error *error) {
  bool frame_ended = false, has_cell = false;
  /* Some programs write the cell after the atoms, so reading goes on until the next frame's start.
   */
  for (const char *line = text_line(&reader->text); line; line = text_line(&reader->text)) {
    line += strspn(line, " \t"); /* columns count from the record's name */
    const bool atom = is_record(line, "ATOM") || is_record(line, "HETATM");
    if (reader->count && (is_record(line, "MODEL") || (frame_ended && atom)))
      break;
    frame_ended |= reader->count && (is_record(line, "END") || is_record(line, "ENDMDL"));
    if (!check_ascii(&reader->text, line,
                     atom || is_record(line, "CRYST1") ? USED_COLUMNS : NAME_COLUMNS, error))
      return false;
    if (atom && !read_atom(reader, line, error))
      return false;
    if (is_record(line, "CRYST1") && !(frame_ended && has_cell)) {
      memset(reader->box, 0, sizeof reader->box);
      has_cell = true;
      if (!read_cell(reader, line, error))
        return false;
    }
  }
  return reader->count > 0 ||
         text_fail(&reader->text, error, "the file has no ATOM or HETATM record");
}
