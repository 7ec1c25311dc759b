/* Workers that share a card take turns on it. Left to itself the card changes process at nearly
 * every wait, and a case waits dozens of times; those changes cost far more than a small case does.
 *
 * A turn only saves time. Nothing is wrong if a worker goes on without one. */
#ifndef WARPMARK_HARNESS_TURNS_H
#define WARPMARK_HARNESS_TURNS_H

#include <stdbool.h>
#include <sys/un.h>

/* All zeros is a worker that takes no turns. */
typedef struct {
  struct sockaddr_un name; /* whoever has bound a socket to it has the turn */
  double patience_s;
  bool held;
  bool gave_up; /* the latest wait ran out, so the holder may be stuck or suspended */
  int holder;   /* the socket, while the turn is held */
} card_turns;

/* `card` is the same text in all of a user's processes that share the card. */
card_turns join_turns(const char *card, double patience_s);

/* Waits for the turn, for at most the patience. After that has run out, it only tries without
 * waiting until it has had a turn again. */
void take_turn(card_turns *self);
/* Does nothing unless the turn is held. It also ends with the process. */
void end_turn(card_turns *self);

#endif
