#ifndef WARPMARK_HARNESS_WORKER_H
#define WARPMARK_HARNESS_WORKER_H

#include "harness/cli/options.h"
#include "harness/exit.h"

/* Answers the driver's requests until the socket closes. */
exit_code serve_driver(int socket, const options *given, bool timing, wm_error *error);

#endif
