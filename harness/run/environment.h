#ifndef WARPMARK_HARNESS_ENVIRONMENT_H
#define WARPMARK_HARNESS_ENVIRONMENT_H

#include "harness/cli/options.h"
#include "support/json.h"

/* Fills a result's `run` with what may explain a difference between two runs. `hello` is the
 * worker's. */
void describe_environment(cJSON *run, const options *given, const cJSON *hello);

#endif
