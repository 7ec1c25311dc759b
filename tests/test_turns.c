/* Taking turns on a card, which needs no card. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/worker/turns.h"
#include "tests/common.h"

/* Other test programs run beside this one, and have cards of their own. */
static card_turns join_with(const char *card, turn_times times) {
  return join_turns(TEXT("test-%d-%s", (int)getpid(), card), times);
}

/* Its turns never lapse. */
static card_turns join(const char *card, double patience_s) {
  return join_with(card, (turn_times){.period_s = 1e12, .patience_s = patience_s});
}

TEST(one_worker_has_a_card_at_a_time) {
  card_turns first = join("a", 0), second = join("a", 0), elsewhere = join("b", 0);
  take_turn(&first);
  take_turn(&first);
  take_turn(&second);
  take_turn(&elsewhere);
  assert_true(first.held && !second.held && elsewhere.held);
  end_turn(&second);
  take_turn(&second);
  assert_false(second.held);
  end_turn(&first);
  take_turn(&second);
  assert_true(second.held);
  end_turn(&second);
  end_turn(&elsewhere);

  card_turns not_joined = {0};
  take_turn(&not_joined);
  assert_false(not_joined.held);
}

TEST(a_stuck_holder_is_waited_for_once) {
  card_turns stuck = join("c", 0), waiter = join("c", 0.05);
  take_turn(&stuck);
  const double start_s = now_s();
  take_turn(&waiter);
  assert_true(now_s() - start_s >= 0.05);
  assert_false(waiter.held);

  waiter.times.patience_s = 3600; /* a second wait would hang the test */
  take_turn(&waiter);
  assert_false(waiter.held);
  end_turn(&stuck);
  take_turn(&waiter);
  assert_true(waiter.held && !waiter.gave_up);
  end_turn(&waiter);
}

TEST(a_turn_that_is_kept_lapses) {
  const turn_times times = {.period_s = 0.02, .patience_s = 60};
  card_turns first = join_with("e", times), second = join_with("e", times);
  take_turn(&first);
  take_turn(&second);
  assert_true(first.held && second.held);
  end_turn(&first);
  end_turn(&second);
}

TEST(the_turn_of_a_killed_worker_passes_on) {
  card_turns turns = join("d", 60);
  int ready[2];
  assert_int_equal(pipe(ready), 0);
  const pid_t child = fork();
  if (child == 0) {
    take_turn(&turns);
    if (write(ready[1], &turns.held, sizeof turns.held) > 0)
      usleep(50000);
    raise(SIGKILL);
  }
  bool child_held = false;
  assert_int_equal(read(ready[0], &child_held, sizeof child_held), sizeof child_held);
  assert_true(child_held);
  take_turn(&turns);
  assert_true(turns.held);
  end_turn(&turns);
  waitpid(child, NULL, 0);
  close(ready[0]);
  close(ready[1]);
}

RUN_TESTS(T(one_worker_has_a_card_at_a_time), T(a_stuck_holder_is_waited_for_once),
          T(a_turn_that_is_kept_lapses), T(the_turn_of_a_killed_worker_passes_on))
