#ifndef WARPMARK_HARNESS_EXIT_H
#define WARPMARK_HARNESS_EXIT_H

/* Scripts depend on these. A command that sets its error's text has `main` print it. */
typedef enum {
  EXIT_OK = 0,
  EXIT_WRONG = 1,
  EXIT_USAGE = 2,
  EXIT_REGRESSION = 3,
  EXIT_ENVIRONMENT = 4
} exit_code;

#endif
