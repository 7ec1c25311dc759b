/* A result file, checked and indexed. Everything after a run works from this alone. */
#ifndef WARPMARK_HARNESS_RESULT_H
#define WARPMARK_HARNESS_RESULT_H

#include "support/json.h"

enum { RESULT_SCHEMA = 1 };

typedef enum { STATUS_PASS, STATUS_FAIL, STATUS_CRASH, STATUS_TIMEOUT, STATUS_SKIP } case_status;
#define STATUS_NAMES "pass,fail,crash,timeout,skip"

typedef struct result_case {
  const cJSON *json;
  const char *id, *family, *impl;
  char *variant; /* the id's parameters without n: "type=f32" */
  case_status status;
  bool host, is_peer;
  double n;
  double median_us, items, bytes; /* NaN where the case has none */
  const struct result_case *peer; /* the fastest peer that passed on the same input, or NULL */
  /* Each of these is the position in the file of the first case that has it. */
  size_t family_rank, variant_rank, impl_rank;
} result_case;

typedef struct {
  cJSON *root;
  const cJSON *run, *ceilings;
  const char *device;
  bool on_gpu;
  result_case
      *cases; /* by family and variant in order of appearance, then by n and implementation */
  size_t count;
} result_file;

/* On failure there is nothing to close. */
bool result_read(result_file *out, const char *path, wm_error *error);
bool result_adopt(result_file *out, cJSON *root, wm_error *error);
void result_close(result_file *self);

/* The end of the run of cases from `begin` that share its variant, or its family. */
size_t variant_end(const result_file *self, size_t begin);
size_t family_end(const result_file *self, size_t begin);

/* The rate in GB/s that limits a device case, or NaN. */
double ceiling_gbps(const result_file *self, const result_case *row);
/* The mean theoretical occupancy of its launches, weighted by their time, or NaN. */
double mean_occupancy(const result_case *row);

/* The median of each round of a case's `time`, up to `most`. Returns their number. */
size_t round_medians(const cJSON *time, double *medians, size_t most);

/* Writes `header` with a `cases` array added, one case a line. Null lines are passed over. */
void write_result(FILE *out, const cJSON *header, const char *const *lines, size_t count);

#endif
