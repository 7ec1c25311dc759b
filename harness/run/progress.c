#include "harness/run/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "support/base.h"

static const double REDRAW_S = 0.05, LOG_LINE_S = 2;

progress progress_start(size_t total) {
  const bool terminal = isatty(STDERR_FILENO);
  return (progress){.terminal = terminal,
                    .total = total,
                    .start_s = now_s(),
                    .next_s = terminal ? 0 : now_s() + LOG_LINE_S};
}

void progress_show(progress *self, size_t done, const char *label) {
  const double now = now_s();
  if (now < self->next_s)
    return;
  self->next_s = now + (self->terminal ? REDRAW_S : LOG_LINE_S);
  char line[512];
  snprintf(line, sizeof line, "[%zu/%zu, %.0f s] %s", done + 1, self->total, now - self->start_s,
           label);
  if (!self->terminal) {
    fprintf(stderr, "%s\n", line);
    return;
  }
  struct winsize window = {0};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  fprintf(stderr, "\r%.*s\033[K", (window.ws_col ? window.ws_col : 80) - 1, line);
  self->drawn = true;
}

void progress_clear(progress *self) {
  if (self->drawn)
    fputs("\r\033[K", stderr);
  self->drawn = false;
}
