#include "harness/worker/turns.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/base.h"

/* Waiters look now and then, and do not queue. A worker that lets go for a moment, to compare a
 * small output, then usually has the turn again before the card has changed hands. */
enum { LOOK_EVERY_US = 2000 };

card_turns join_turns(const char *card, double patience_s) {
  card_turns turns = {.name.sun_family = AF_UNIX, .patience_s = patience_s};
  /* After a zero byte, the name is in Linux's abstract namespace and leaves no file behind. */
  snprintf(turns.name.sun_path + 1, sizeof turns.name.sun_path - 1, "warpmark-turn-%u-%s",
           (unsigned)getuid(), card);
  return turns;
}

static bool bind_in_time(const card_turns *self, int holder) {
  const double deadline_s = now_s() + (self->gave_up ? 0 : self->patience_s);
  while (bind(holder, (const struct sockaddr *)&self->name, sizeof self->name) != 0) {
    if (errno != EADDRINUSE || now_s() >= deadline_s)
      return false;
    usleep(LOOK_EVERY_US);
  }
  return true;
}

void take_turn(card_turns *self) {
  const bool has_joined = self->name.sun_family == AF_UNIX;
  if (!has_joined || self->held)
    return;
  self->holder = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (self->holder < 0)
    return;
  self->held = bind_in_time(self, self->holder);
  self->gave_up = !self->held;
  if (!self->held)
    close(self->holder);
}

void end_turn(card_turns *self) {
  if (self->held)
    close(self->holder);
  self->held = false;
}
