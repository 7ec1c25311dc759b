#include "harness/cli/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "harness/plan/suite.h"
#include "support/text.h"

typedef enum { FLAG, TEXT, LIST, CHOICE, WHOLE, REAL } option_kind;

typedef struct {
  const char *name;
  char letter;
  option_kind kind;
  size_t field;
  const char *operand; /* for a CHOICE, its values */
  const char *help;
  double low; /* a number's limits */
  double high;
} option_row;

#define FIELD(name) offsetof(options, name)

static const option_row TABLE[] = {
    {"family", 'f', LIST, FIELD(families), "NAMES",
     .help = "only these families, separated by commas"},
    {"impl", 'i', LIST, FIELD(impls), "NAMES", .help = "only these implementations"},
    {"axis", 'a', LIST, FIELD(axes), "AXIS=VALUES",
     .help = "values such as 1000, 2^20, f32,f64, 2^10..2^28:x4, 100..900:+200"},
    {"input", 0, LIST, FIELD(inputs), "[NAME=]FILE",
     .help = "use this file, or - for standard input, in place of the generator; it sets n"},
    {"dump", 0, TEXT, FIELD(dump), "DIR", .help = "write each output buffer as DIR/CASE/NAME.npy"},
    {"plugin", 0, LIST, FIELD(plugins), "LIB",
     .help = "load families and implementations from a shared library or a .py file"},
    {"reference", 0, TEXT, FIELD(reference), "IMPL",
     .help = "take the right answers from this implementation"},
    {"knob", 0, LIST, FIELD(knobs), "NAME=VALUES",
     .help = "set a knob; for tune, the values to try"},
    {"tuned", 0, TEXT, FIELD(tuned), "FILE", .help = "use the settings that 'tune --best' wrote"},
    {"budget", 0, REAL, FIELD(budget_s), "SECONDS", "the time for searching, over all cases (300)",
     0.01, 1e6},
    {"exhaustive", 0, FLAG, FIELD(exhaustive), "",
     .help = "try every setting, however many there are"},
    {"best", 0, TEXT, FIELD(best), "FILE", .help = "write the winning settings as JSON"},
    {"seed", 0, WHOLE, FIELD(seed), "N", "the seed of generated inputs (1)", 0, 1e15},
    {"rounds", 0, WHOLE, FIELD(rounds), "N", "measure in this many fresh processes (the suite's)",
     1, MAX_ROUNDS},
    {"device", 0, WHOLE, FIELD(device), "N", "the CUDA device (0)", 0, 1023},
    {"shard", 0, TEXT, FIELD(shard), "I/N", .help = "run only part I of N, counted from 1"},
    {"require-gpu", 0, FLAG, FIELD(require_gpu), "", .help = "exit 4 if there is no GPU"},
    {"cache", 0, CHOICE, FIELD(cache), "cold,warm",
     .help = "whether L2 is evicted before each sample (cold)"},
    {"timeout", 0, REAL, FIELD(timeout_s), "SECONDS",
     "give up on an implementation whose call takes this long (120)", 0.01, 1e6},
    {"jobs", 'j', WHOLE, FIELD(jobs), "N", "check in this many processes side by side (up to 8)", 1,
     64},
    {"repeat", 0, WHOLE, FIELD(repeat), "N", "hunt races: repeat each call N times on a busy card",
     1, 1e9},
    {"sanitize", 0, FLAG, FIELD(sanitize), "",
     .help = "also check under each of compute-sanitizer's four tools"},
    {"counters", 0, FLAG, FIELD(counters), "",
     .help = "read each kernel's hardware counters with Nsight Compute, after the timing"},
    {"quick-counters", 0, FLAG, FIELD(quick_counters), "",
     .help = "likewise, for one large case of each featured implementation"},
    {"python", 0, FLAG, FIELD(python), "", .help = "run inside Python, to load .py plug-ins"},
    {"commit", 0, TEXT, FIELD(commit), "TEXT",
     .help = "the commit to record (that of the current folder)"},
    {"plots", 0, TEXT, FIELD(plots), "DIR", .help = "keep pictures and their data in this folder"},
    {"x", 0, TEXT, FIELD(x), "AXIS",
     .help = "what tables and plots run along (the size that varies)"},
    {"history", 0, TEXT, FIELD(history), "DIR", .help = "the folder of earlier nights' results"},
    {"job", 0, TEXT, FIELD(job), "NAME",
     .help = "which job's nights these are, where several share a history (the suite's)"},
    {"no-store", 0, FLAG, FIELD(no_store), "",
     .help = "judge by the history, but add nothing to it"},
    {"build", 0, TEXT, FIELD(build), "COMMAND", .help = "the shell command that builds a commit"},
    {"program", 0, TEXT, FIELD(program), "PATH",
     .help = "the warpmark program that it builds, from the top of the repository"},
    {"baseline", 0, TEXT, FIELD(baseline), "FILE", .help = "show the changes since this result"},
    {"threshold", 0, LIST, FIELD(thresholds), "[CASES=]PCT",
     .help = "the least slowdown that counts, for all or for a family, id or pattern"},
    {"across-devices", 0, FLAG, FIELD(across_devices), "",
     .help = "compare results from different models"},
    {"allow-cpu", 0, FLAG, FIELD(allow_cpu), "", .help = "run even if there is no GPU"},
    {"junit", 0, TEXT, FIELD(junit), "FILE",
     .help = "where to write JUnit XML (beside the stored result)"},
    {"markdown", 0, TEXT, FIELD(markdown), "FILE",
     .help = "where to write the summary (beside the stored result)"},
    {"all", 0, FLAG, FIELD(all), "", .help = "every case that passed, not only the regressions"},
    {"strict", 0, FLAG, FIELD(strict), "",
     .help = "exit 1 if a case is wrong, and 3 if a part is missing"},
    {"calls", 0, WHOLE, FIELD(calls), "N", "capture this many calls of each case (3)", 1, 1000},
    {"nsys", 0, TEXT, FIELD(nsys), "PATH",
     .help = "the nsys to run (the one on the path or in the toolkit)"},
    {"format", 0, TEXT, FIELD(format), "NAME",
     .help = "table or markdown; for export, csv, junit, gbench or table"},
    {"output", 'o', TEXT, FIELD(output), "PATH", .help = "where to write"},
    {"help", 'h', FLAG, FIELD(help), "", .help = "show this help"},
};

enum { LONG_ONLY = 256, OPERAND = 1 };

static bool is_allowed(const option_row *row, const char *allowed) {
  return row->letter == 'h' || position_in(allowed, row->name) >= 0;
}

static bool store(options *out, const option_row *row, const char *value, wm_error *error) {
  void *const field = (char *)out + row->field;
  double number = 0;
  if (row->kind != FLAG && !*value)
    return wm_fail(error, "--%s needs a value", row->name);
  if (row->kind == CHOICE && position_in(row->operand, value) < 0)
    return wm_fail(error, "--%s: unknown value '%s'; the values are %s", row->name, value,
                   row->operand);
  if ((row->kind == WHOLE || row->kind == REAL) &&
      (!parse_real(value, &number) || number < row->low || number > row->high ||
       (row->kind == WHOLE && number != (double)(uint64_t)number)))
    return wm_fail(error, "--%s: '%s' is not a %snumber from %g to %g", row->name, value,
                   row->kind == WHOLE ? "whole " : "", row->low, row->high);
  switch (row->kind) {
  case FLAG:
    *(bool *)field = true;
    break;
  case TEXT:
  case CHOICE:
    *(const char **)field = value;
    break;
  case LIST:
    string_list_add(field, value);
    break;
  case WHOLE:
    *(uint64_t *)field = (uint64_t)number;
    break;
  case REAL:
    *(double *)field = number;
    break;
  }
  return true;
}

static int code_of(size_t row) {
  return TABLE[row].letter ? TABLE[row].letter : LONG_ONLY + (int)row;
}

bool options_require(const options *given, const char *names, wm_error *error) {
  for (const option_row *row = TABLE; row < TABLE + COUNT_OF(TABLE); row++)
    if (position_in(names, row->name) >= 0 &&
        !*(const char *const *)((const char *)given + row->field))
      return wm_fail(error, "%s needs %s%.*s%s %s", given->argv[1], row->letter ? "-" : "--",
                     !!row->letter, &row->letter, row->letter ? "" : row->name, row->operand);
  return true;
}

bool options_parse(options *out, int argc, char *const *argv, const char *allowed,
                   wm_error *error) {
  *out = (options){
      .argc = argc, .argv = argv, .seed = 1, .calls = 3, .cache = "cold", .timeout_s = 120};
  struct option longs[COUNT_OF(TABLE) + 1] = {{0}};
  char shorts[2 * COUNT_OF(TABLE) + 3] = "-:";
  size_t long_count = 0;
  size_t short_count = strlen(shorts);
  for (size_t i = 0; i < COUNT_OF(TABLE); i++) {
    if (!is_allowed(&TABLE[i], allowed))
      continue;
    longs[long_count++] = (struct option){TABLE[i].name, TABLE[i].kind != FLAG, NULL, code_of(i)};
    if (TABLE[i].letter)
      shorts[short_count++] = TABLE[i].letter;
    if (TABLE[i].letter && TABLE[i].kind != FLAG)
      shorts[short_count++] = ':';
  }

  char *const *const words = argv + 1; /* the command stands in for the program's name */
  optind = 0;
  for (;;) {
    const char *const word = words[optind ? optind : 1];
    const int code = getopt_long(argc - 1, words, shorts, longs, NULL);
    if (code == -1)
      break;
    if (code == ':')
      return wm_fail(error, "%s needs a value", word);
    if (code == '?')
      return wm_fail(error, "unknown option '%s'; see 'warpmark %s --help'", word, words[0]);
    if (code == OPERAND)
      string_list_add(&out->operands, optarg);
    for (size_t i = 0; i < COUNT_OF(TABLE); i++)
      if (code == code_of(i) && !store(out, &TABLE[i], optarg, error))
        return false;
  }
  for (int i = optind; i < argc - 1; i++)
    string_list_add(&out->operands, words[i]);
  return true;
}

void options_free(options *self) {
  const string_list lists[] = {self->operands,   self->families, self->impls,
                               self->axes,       self->inputs,   self->plugins,
                               self->thresholds, self->knobs,    self->typed_inputs};
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    free((void *)lists[i].items);
}

void options_print_help(FILE *out, const char *allowed) {
  for (const option_row *row = TABLE; row < TABLE + COUNT_OF(TABLE); row++) {
    if (!is_allowed(row, allowed))
      continue;
    char *const form = format("--%s %s", row->name, row->operand);
    if (row->letter)
      fprintf(out, "  -%c, %-24s %s\n", row->letter, form, row->help);
    else
      fprintf(out, "      %-24s %s\n", form, row->help);
    free(form);
  }
}

int choose_format(const options *given, const char *formats, wm_error *error) {
  const int chosen = given->format ? position_in(formats, given->format) : 0;
  if (chosen < 0)
    wm_fail(error, "--format: unknown value '%s'; the values are %s", given->format, formats);
  return chosen;
}
