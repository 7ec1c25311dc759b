/* The STCollection layout: n, then n rows "i d e". Rows count by their order, since published files
 * misprint their numbers. */
#include <stdlib.h>
#include <string.h>

#include "suites/eigen/matrix.h"
#include "support/text.h"

static const size_t MAX_FILE_BYTES = (size_t)1 << 30;
/* What Fortran's list-directed input takes between values. */
static const char SEPARATORS[] = " \t,";

static bool read_size(text_file *text, uint64_t *n, wm_error *error) {
  enum { SHORTEST_ROW = 4 };
  char *const line = text_line(text), *rest = NULL;
  const char *const word = line ? strtok_r(line, SEPARATORS, &rest) : NULL;
  if (!word || !parse_whole(word, n) || strtok_r(NULL, SEPARATORS, &rest))
    return text_fail(text, error, "expected the number of rows, alone on the first line");
  return *n <= text->size / SHORTEST_ROW ||
         text_fail(text, error, "it claims %ju rows, which %zu bytes cannot hold", (uintmax_t)*n,
                   text->size);
}

static bool read_row(text_file *text, char *line, bool last, matrix_row *row, wm_error *error) {
  const char *words[4];
  char *rest = NULL;
  for (int i = 0; i < 4; i++)
    words[i] = strtok_r(i ? NULL : line, SEPARATORS, &rest);
  uint64_t number = 0;
  if (!words[2] || words[3] || !parse_whole(words[0], &number))
    return text_fail(
        text, error,
        "expected three values: the row's number, its diagonal entry and the entry to its right");
  for (int i = 1; i <= 2; i++)
    if (!parse_real(words[i], i == 1 ? &row->diagonal : &row->right))
      return text_fail(text, error, "'%s' is not a finite number", words[i]);
  if (last)
    row->right = 0; /* outside the matrix; LAPACK's test programs ignore it too */
  return true;
}

static bool read_rows(text_file *text, uint64_t n, matrix_row *rows, wm_error *error) {
  for (uint64_t i = 0; i < n; i++) {
    char *const line = text_line(text);
    if (!line)
      return text_fail(text, error, "the file ends after %ju of its %ju rows", (uintmax_t)i,
                       (uintmax_t)n);
    if (!read_row(text, line, i + 1 == n, &rows[i], error))
      return false;
  }
  return !text_line(text) ||
         text_fail(text, error, "there are more than the %ju rows that the first line gives",
                   (uintmax_t)n);
}

void *read_matrix(const char *path, uint64_t *n, wm_error *error) {
  text_file text;
  matrix_row *rows = NULL;
  if (text_open(&text, path, MAX_FILE_BYTES, error) && read_size(&text, n, error)) {
    rows = allocate(*n, sizeof *rows);
    if (!read_rows(&text, *n, rows, error)) {
      free(rows);
      rows = NULL;
    }
  }
  text_close(&text);
  return rows;
}
