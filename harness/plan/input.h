/* The file given with --input. */
#ifndef WARPMARK_HARNESS_INPUT_H
#define WARPMARK_HARNESS_INPUT_H

#include "harness/cli/options.h"
#include "harness/plan/registry.h"

typedef struct {
  const family_entry *family; /* NULL when there is no file */
  const char *name;           /* without its folder */
  void *contents;
  uint64_t n;
  char digest[17]; /* of its bytes, in hexadecimal */
} input_file;

/* The family is the one given with -f, or else the one that reads the file's extension. */
bool input_open(input_file *out, const options *given, const registry *known, wm_error *error);
void input_close(input_file *self);

#endif
