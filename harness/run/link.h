/* The driver's side of a worker process. */
#ifndef WARPMARK_HARNESS_LINK_H
#define WARPMARK_HARNESS_LINK_H

#include <sys/types.h>

#include "harness/cli/options.h"
#include "harness/exit.h"
#include "support/json.h"

typedef struct {
  const options *given;
  /* Called several times a second during a wait; false abandons it. Optional. */
  bool (*tick)(void *context);
  void *context;
  cJSON *hello; /* from the latest worker */

  pid_t pid; /* zero when no worker runs */
  int socket;
  char *received;
  size_t received_bytes, capacity;
} worker_link;

typedef enum { LINK_REPLY, LINK_CRASH, LINK_TIMEOUT, LINK_ABANDONED } link_outcome;

/* Starts a worker unless one is running. */
exit_code link_start(worker_link *link, bool require_gpu, wm_error *error);
bool link_has_gpu(const worker_link *link);

/* After any outcome but a reply the worker is gone and `error` says why. */
link_outcome link_ask(worker_link *link, const cJSON *request, double timeout_s, cJSON **reply,
                      wm_error *error);
/* Asks for "ceilings" or "calibrate". NULL after an error. */
cJSON *link_measure(worker_link *link, const char *task, wm_error *error);

/* Lets the worker finish. Another may be started afterwards. */
void link_stop(worker_link *link);
void link_close(worker_link *link);

#endif
