/* How the run went. A warning is kept for what the reader has to act on, which a skip is not. */
#include <stdlib.h>
#include <string.h>

#include "harness/output/units.h"
#include "harness/report/parts.h"
#include "harness/results/figures.h"
#include "harness/results/launches.h"

enum { MAX_OPEN_ROWS = 5, MAX_NAMED = 3 };

static void write_failures(report *self, size_t wrong) {
  document *const page = &self->page;
  const result_case *const end = self->result->cases + self->result->count;
  phrases named = {0};
  for (const result_case *row = self->result->cases; row < end; row++)
    if (is_wrong(row->status) && named.count < MAX_NAMED)
      add_phrase(&named, "%s", row->id);
  char *const text = end_phrases(&named, "");
  doc_paragraph(page, TONE_BAD, "%zu of %zu cases failed: %s%s.", wrong, self->result->count, text,
                wrong > MAX_NAMED ? " and others" : "");
  free(text);

  if (wrong > MAX_OPEN_ROWS)
    doc_fold(page, "The %zu failures", wrong);
  doc_table(page, "Case|Status|Reason|Reproduce with");
  for (const result_case *row = self->result->cases; row < end; row++) {
    if (!is_wrong(row->status))
      continue;
    doc_text_cell(page, row->id);
    doc_text_cell(page, status_name(row->status));
    doc_text_cell(page, row->reason);
    doc_text_cell(page, row->reproduce);
  }
  doc_table_end(page);
  if (wrong > MAX_OPEN_ROWS)
    doc_fold_end(page);
}

/* ---- Remarks that some cases have ---- */

/* Empty for a case that has no such remark. For the caller to free. */
typedef char *remark_of(const result_case *row);

static char *time_warnings(const result_case *row) {
  phrases warnings = {0};
  for (size_t i = 0; row->status == STATUS_PASS && i < row->time.warnings.count; i++)
    add_phrase(&warnings, "%s", row->time.warnings.items[i]);
  return end_phrases(&warnings, "");
}

static char *disturbance(const result_case *row) {
  return copy_text(disturbance_of(row) ? disturbance_of(row) : "");
}

static bool was_not_reached(const result_case *row) {
  return strcmp(row->counter_error, QUICK_COUNTERS_SPENT) == 0;
}

static char *counter_error(const result_case *row) {
  return copy_text(was_not_reached(row) ? "" : row->counter_error);
}

static char *counters_not_reached(const result_case *row) {
  return copy_text(was_not_reached(row) ? row->counter_error : "");
}

static char *capture_error(const result_case *row) {
  return copy_text(row->status == STATUS_PASS ? row->capture_error : "");
}

static char *skip_reason(const result_case *row) {
  if (row->status != STATUS_SKIP)
    return copy_text("");
  return copy_text(*row->reason ? row->reason : "no reason was recorded");
}

/* Says how many cases have a remark and quotes the first. If there are more, a fold lists them. */
static void write_remarks(report *self, doc_tone tone, const char *label, remark_of *remark) {
  document *const page = &self->page;
  const result_case *first = NULL;
  size_t count = 0;
  doc_table(page, "Case|Reason");
  for (size_t i = 0; i < self->result->count; i++) {
    char *const text = remark(&self->result->cases[i]);
    if (*text) {
      first = first ? first : &self->result->cases[i];
      count++;
      doc_text_cell(page, self->result->cases[i].id);
      doc_text_cell(page, text);
    }
    free(text);
  }
  if (first) {
    char *const text = remark(first);
    doc_paragraph(page, tone, "%s %zu case%s%s %s (%s).", label, count, plural(count),
                  count == 1 ? ":" : ", such as", first->id, text);
    free(text);
  }
  if (count > 1) {
    doc_fold(page, "The %zu cases", count);
    doc_table_end(page);
    doc_fold_end(page);
  } else {
    doc_table_drop(page);
  }
}

void write_skips(report *self) {
  write_remarks(self, TONE_PLAIN, "The run skipped", skip_reason);
  write_remarks(self, TONE_PLAIN, "There are no launch details for", capture_error);
  write_remarks(self, TONE_PLAIN, "Counters were not read for", counters_not_reached);
}

/* ---- The top of the page ---- */

static void write_passes(report *self, size_t passed, size_t skipped) {
  if (skipped)
    doc_paragraph(&self->page, TONE_GOOD,
                  "All %zu case%s that ran passed the check against the reference; %zu %s skipped.",
                  passed, plural(passed), skipped, skipped == 1 ? "was" : "were");
  else
    doc_paragraph(&self->page, TONE_GOOD, "All %zu case%s passed the check against the reference.",
                  passed, plural(passed));
}

void write_status(report *self) {
  document *const page = &self->page;
  const result_file *const result = self->result;
  const result_run *const run = &result->header.run;
  const size_t wrong = count_wrong(result);
  const size_t passed = count_status(result, STATUS_PASS);
  if (!run->complete)
    doc_paragraph(
        page, TONE_BAD,
        "This run is incomplete: it was stopped, or a part of it is missing. It holds %zu case%s.",
        result->count, plural(result->count));
  if (wrong)
    write_failures(self, wrong);
  else if (passed == 0)
    doc_paragraph(page, TONE_WARNING, "No case ran, so nothing was checked.");
  else if (run->complete)
    write_passes(self, passed, count_status(result, STATUS_SKIP));
  if (!ran_gpu_code(result))
    doc_paragraph(page, TONE_WARNING, "No GPU code ran.");
  char *const old_code = old_code_warning(result);
  if (old_code)
    doc_paragraph(page, TONE_WARNING, "%s", old_code);
  free(old_code);
  if (*run->profiler)
    doc_paragraph(page, TONE_WARNING, "This ran under %s, so its times are not comparable.",
                  run->profiler);
  write_remarks(self, TONE_WARNING, "The card was throttled or shared during", disturbance);
  write_remarks(self, TONE_WARNING, "The time cannot be taken at face value for", time_warnings);
  write_remarks(self, TONE_WARNING, "Counters are missing for", counter_error);
}
