/* The command line. One table drives parsing and help. */
#ifndef WARPMARK_HARNESS_OPTIONS_H
#define WARPMARK_HARNESS_OPTIONS_H

#include <stdio.h>

#include "warpmark/plugin.h"

typedef struct {
  const char **items;
  size_t count;
} string_list;

typedef struct {
  int argc;
  char *const *argv; /* the whole command line */
  string_list operands, families, impls, axes, plugins;
  const char *input, *dump, *output, *plots, *commit, *cache;
  uint64_t seed, rounds, device; /* no rounds means the suite's */
  double timeout_s;
  bool require_gpu, help;
} options;

/* `allowed` lists the long names that the command takes. Call options_free whatever the outcome. */
bool options_parse(options *out, int argc, char *const *argv, const char *allowed, wm_error *error);
void options_free(options *self);
void options_print_help(FILE *out, const char *allowed);

/* Whether a name is in any of the comma-separated lists. No lists select every name. */
bool selects(const string_list *lists, const char *name);

/* Writes a word so that a shell reads it back unchanged. */
void print_shell_word(FILE *out, const char *word);

#endif
