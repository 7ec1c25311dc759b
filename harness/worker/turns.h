/* Workers that share a card take turns on it. Left to itself the card changes process at nearly
 * every wait, and a case waits dozens of times; those changes cost far more than a small case does.
 *
 * Time is cut into periods, and each period has a turn of its own. So a worker that keeps its turn
 * through a long copy, a compiler or a hung kernel holds the others up only until the period ends.
 *
 * A turn only saves time. Nothing is wrong if a worker goes on without one. */
#ifndef WARPMARK_HARNESS_TURNS_H
#define WARPMARK_HARNESS_TURNS_H

#include <stdbool.h>

typedef struct {
  double period_s;
  double patience_s;
} turn_times;

/* All zeros is a worker that takes no turns. */
typedef struct {
  char card[64];
  turn_times times;
  bool held;
  bool gave_up; /* the latest wait ran out */
  int holder;   /* the socket, while the turn is held */
} card_turns;

/* `card` is the same text in all of a user's processes that share the card. */
card_turns join_turns(const char *card, turn_times times);

/* Waits for the turn, for at most the patience. After that has run out, it only tries without
 * waiting until it has had a turn again. */
void take_turn(card_turns *self);
/* Does nothing unless the turn is held. It also ends with the process. */
void end_turn(card_turns *self);

#endif
