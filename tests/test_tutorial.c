/* Runs the commands of docs/tutorial.md in their order. Each must exit with the code that the page
 * shows, or else with 0. The CPU build must also print the lines that the page shows. */
#include <ctype.h>

#include "tests/common.h"

static const char PROMPT[] = "$ ";
static const char EXIT_CODE[] = "$ echo $?";

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

/* The words of a text, with one space after each. Without `numbers`, it drops the digits, signs and
 * units that change from run to run. */
static const char *words_of(const char *text, bool numbers) {
  char *const kept_words = ARRAY(char, strlen(text) + 2);
  char *end = kept_words;
  char *rest = TEXT("%s", text);
  for (const char *word = strsep(&rest, " \n"); word; word = strsep(&rest, " \n")) {
    if (!numbers && strstr(" µs ms s K M G ", TEXT(" %s ", word)))
      continue;
    const char *const start = end;
    for (const char *letter = word; *letter; letter++)
      if (numbers || !(isdigit((unsigned char)*letter) || strchr(".+-<", *letter)))
        *end++ = *letter;
    if (end > start)
      *end++ = ' ';
  }
  return kept_words;
}

static void assert_printed(const char *printed, const char *line) {
  const bool is_measured = strstr(line, " µs") || strstr(line, " ms") || strstr(line, "×");
  if (strcmp(line, "...") != 0 &&
      !strstr(words_of(printed, !is_measured), words_of(line, !is_measured)))
    fail_msg("the tutorial shows\n%s\nbut the command printed\n%s", line, printed);
}

typedef struct {
  const char *set_up; /* comes before each command, since each has a shell of its own */
  bool checks_output;
  const char *command; /* the last one */
  outcome ran;
  int shown_code;
  size_t commands;
} reader;

static void check_exit_code(const reader *self) {
  if (self->ran.code != self->shown_code)
    fail_msg("%s\nexited %d, not %d:\n%s", self->command, self->ran.code, self->shown_code,
             self->ran.printed);
}

/* Takes the lines of one block from `rest`. */
static void follow_block(reader *self, char **rest) {
  for (const char *line = strsep(rest, "\n"); line && strcmp(line, "```") != 0;
       line = strsep(rest, "\n")) {
    if (strcmp(line, EXIT_CODE) == 0) {
      self->shown_code = (int)strtol(must(strsep(rest, "\n")), NULL, 10);
    } else if (starts_with(line, PROMPT)) {
      check_exit_code(self);
      self->command = line + strlen(PROMPT);
      self->ran = shell("%s\n%s", self->set_up, self->command);
      self->shown_code = 0;
      self->commands++;
    } else if (self->checks_output) {
      assert_printed(self->ran.printed, line);
    }
  }
  check_exit_code(self);
}

static void follow_tutorial(const char *compiler, bool on_host) {
  const char *const folder = TEXT("with-%s", compiler);
  shell("mkdir %s", folder);
  reader self = {.set_up = "false", .checks_output = on_host, .ran = {.printed = ""}};
  char *rest = must(read_file(TEXT("%s/docs/tutorial.md", getenv("SOURCE")), NULL));
  for (const char *line = strsep(&rest, "\n"); line; line = strsep(&rest, "\n")) {
    if (starts_with(line, TEXT("build() { %s ", compiler)))
      self.set_up = TEXT("cd %s; WARPMARK=$SOURCE; %s", folder, line);
    if (strcmp(line, "```console") == 0)
      follow_block(&self, &rest);
  }
  assert_true(self.commands > 10);
}

TEST(the_tutorial_works_on_the_cpu) {
  need_program("cc");
  follow_tutorial("cc", true);
}

TEST(the_tutorial_works_on_the_gpu) {
  need_gpu();
  need_long_run();
  need_program("nvcc");
  follow_tutorial("nvcc", false);
}

RUN_TESTS(T(the_tutorial_works_on_the_cpu), T(the_tutorial_works_on_the_gpu))
