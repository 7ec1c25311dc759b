#include "harness/worker/turns.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "support/base.h"

/* Waiters look now and then, and do not queue. A worker that lets go for a moment, to compare a
 * small output, then usually has the turn again before the card has changed hands. */
enum { LOOK_EVERY_US = 2000 };

card_turns join_turns(const char *card, turn_times times) {
  card_turns turns = {.times = times};
  snprintf(turns.card, sizeof turns.card, "%s", card);
  return turns;
}

/* Whoever has bound a socket to the name of the present period has the turn. */
static bool bind_now(const card_turns *self, int holder) {
  struct sockaddr_un name = {.sun_family = AF_UNIX};
  const unsigned period = (unsigned)(uint64_t)(now_s() / self->times.period_s);
  /* After a zero byte, the name is in Linux's abstract namespace and leaves no file behind. */
  snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "warpmark-turn-%u-%s-%u",
           (unsigned)getuid(), self->card, period);
  return bind(holder, (const struct sockaddr *)&name, sizeof name) == 0;
}

static bool bind_in_time(const card_turns *self, int holder) {
  const double deadline_s = now_s() + (self->gave_up ? 0 : self->times.patience_s);
  while (!bind_now(self, holder)) {
    if (errno != EADDRINUSE || now_s() >= deadline_s)
      return false;
    usleep(LOOK_EVERY_US);
  }
  return true;
}

void take_turn(card_turns *self) {
  const bool has_joined = self->times.period_s > 0;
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
