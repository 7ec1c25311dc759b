#include "harness/run/link.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/gpu/gpu.h"
#include "harness/protocol.h"
#include "harness/tool.h"

enum { TICK_MS = 100, READ_BYTES = 1 << 16 };
/* For the harness's own work, which --timeout does not govern. */
static const double START_TIMEOUT_S = 300, EXIT_TIMEOUT_S = 20;

static double deadline_after(double seconds) {
  return attached_tool() ? HUGE_VAL : now_s() + seconds;
}

/* Waits up to `grace_s` for the worker to exit, then kills it. Returns its wait status. */
static int reap(worker_link *link, double grace_s) {
  int status = 0;
  close(link->socket);
  const double deadline = grace_s > 0 ? deadline_after(grace_s) : 0;
  while (waitpid(link->pid, &status, WNOHANG) == 0) {
    if (now_s() >= deadline)
      kill(link->pid, SIGKILL);
    poll(NULL, 0, 1);
  }
  link->pid = 0;
  link->received_bytes = 0;
  return status;
}

static link_outcome report_death(worker_link *link, const char *stage, wm_error *error) {
  const int status = reap(link, EXIT_TIMEOUT_S);
  if (WIFSIGNALED(status))
    wm_fail(error, "the worker died of signal %d (%s) in stage %s", WTERMSIG(status),
            strsignal(WTERMSIG(status)), stage);
  else
    wm_fail(error, "the worker exited with code %d in stage %s", WEXITSTATUS(status), stage);
  return LINK_CRASH;
}

/* The next whole line that has arrived, or NULL. */
static cJSON *take_message(worker_link *link) {
  const char *const end =
      link->received_bytes ? memchr(link->received, '\n', link->received_bytes) : NULL;
  if (!end)
    return NULL;
  const size_t length = (size_t)(end - link->received) + 1;
  cJSON *const message = cJSON_ParseWithLength(link->received, length);
  link->received_bytes -= length;
  memmove(link->received, end + 1, link->received_bytes);
  return message;
}

/* False once the worker has closed its end. */
static bool read_more(worker_link *link) {
  if (poll(&(struct pollfd){.fd = link->socket, .events = POLLIN}, 1, TICK_MS) <= 0)
    return true;
  if (link->received_bytes + READ_BYTES > link->capacity) {
    link->capacity = 2 * (link->received_bytes + READ_BYTES);
    link->received = must(realloc(link->received, link->capacity));
  }
  const ssize_t count = read(link->socket, link->received + link->received_bytes, READ_BYTES);
  link->received_bytes += count > 0 ? (size_t)count : 0;
  return count > 0 || (count < 0 && errno == EINTR);
}

static link_outcome await_reply(worker_link *link, double timeout_s, cJSON **reply,
                                wm_error *error) {
  char stage[32] = "start";
  for (double deadline = deadline_after(timeout_s);;) {
    *reply = take_message(link);
    if (*reply && !*json_text(*reply, "stage"))
      return LINK_REPLY;
    if (*reply) {
      snprintf(stage, sizeof stage, "%s", json_text(*reply, "stage"));
      cJSON_Delete(*reply);
      deadline = deadline_after(timeout_s);
      continue;
    }
    if (link->tick && !link->tick(link->context)) {
      reap(link, 0);
      wm_fail(error, "the run was stopped");
      return LINK_ABANDONED;
    }
    const size_t before = link->received_bytes;
    if (!read_more(link))
      return report_death(link, stage, error);
    if (link->received_bytes == before && now_s() > deadline) {
      reap(link, 0);
      wm_fail(error, "no progress for %g s in stage %s", timeout_s, stage);
      return LINK_TIMEOUT;
    }
  }
}

link_outcome link_ask(worker_link *link, const cJSON *request, double timeout_s, cJSON **reply,
                      wm_error *error) {
  send_message(link->socket, request); /* a failure shows as the end of the stream */
  return await_reply(link, timeout_s, reply, error);
}

cJSON *link_measure(worker_link *link, const char *task, wm_error *error) {
  cJSON *const request = cJSON_CreateObject(), *reply = NULL;
  cJSON_AddStringToObject(request, "do", task);
  link_ask(link, request, START_TIMEOUT_S, &reply, error);
  cJSON_Delete(request);
  if (!*json_text(reply, "error"))
    return reply;
  wm_fail(error, "%s", json_text(reply, "error"));
  cJSON_Delete(reply);
  return NULL;
}

/* Runs in the child. Profilers follow exec but not a bare fork. */
static _Noreturn void become_worker(int socket, pid_t driver, char *const *argv) {
  char number[16];
  snprintf(number, sizeof number, "%d", socket);
  /* The driver decides what a signal to the whole group means, and its death ends the worker. */
  signal(SIGINT, SIG_IGN);
  signal(SIGTERM, SIG_IGN);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() == driver && fcntl(socket, F_SETFD, 0) == 0 &&
      setenv(WORKER_VARIABLE, number, 1) == 0)
    execv("/proc/self/exe", argv);
  _exit(127);
}

static bool spawn(worker_link *link, wm_error *error) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return wm_fail(error, "%s", strerror(errno));
  const pid_t driver = getpid(), child = fork();
  if (child == 0)
    become_worker(ends[1], driver, link->given->argv);
  if (child < 0)
    wm_fail(error, "%s", strerror(errno));
  close(ends[1]);
  if (child < 0) {
    close(ends[0]);
    return false;
  }
  link->pid = child;
  link->socket = ends[0];
  cJSON_Delete(link->hello);
  return await_reply(link, START_TIMEOUT_S, &link->hello, error) == LINK_REPLY;
}

bool link_has_gpu(const worker_link *link) { return json_number(link->hello, "state") == GPU_OPEN; }

exit_code link_start(worker_link *link, bool require_gpu, wm_error *error) {
  if (link->pid)
    return EXIT_OK;
  /* A card that vanishes must not turn the remaining cases into skips. */
  const bool needs_gpu = require_gpu || link_has_gpu(link);
  if (!spawn(link, error)) {
    fail_within(error, "cannot start a worker");
    return EXIT_ENVIRONMENT;
  }
  const double state = json_number(link->hello, "state");
  if (state == GPU_OPEN || (state == GPU_ABSENT && !needs_gpu))
    return EXIT_OK;
  wm_fail(error, "%s%s", state == GPU_ABSENT ? "a GPU is required, but: " : "",
          json_text(link->hello, "message"));
  return state == GPU_BAD_NUMBER ? EXIT_USAGE : EXIT_ENVIRONMENT;
}

void link_stop(worker_link *link) {
  if (link->pid)
    reap(link, EXIT_TIMEOUT_S);
}

void link_close(worker_link *link) {
  link_stop(link);
  cJSON_Delete(link->hello);
  free(link->received);
  *link = (worker_link){0};
}
