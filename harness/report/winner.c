#include "harness/report/winner.h"

#include <stdlib.h>
#include <string.h>

input_cases input_of(const result_file *result, const result_case *row) {
  input_cases input = {row, row};
  while (input.begin > result->cases && same_input(input.begin - 1, row))
    input.begin--;
  while (input.end < result->cases + result->count && same_input(input.end, row))
    input.end++;
  return input;
}

static bool is_timed(const result_case *row) { return row->median_us > 0; }

static const result_case *faster(const result_case *best, const result_case *other) {
  return is_timed(other) && (!best || other->median_us < best->median_us) ? other : best;
}

const result_case *best_rival(const result_file *result, const result_case *row, bool host_only) {
  const input_cases input = input_of(result, row);
  const result_case *best = NULL;
  for (const result_case *other = input.begin; other < input.end; other++)
    if (other != row && (other->host || !host_only))
      best = faster(best, other);
  return best;
}

/* Counts them by the implementation's rank, and returns the number of inputs that have a time. */
static size_t count_wins(const result_file *result, const result_case *begin,
                         const result_case *end, size_t *wins) {
  size_t inputs = 0;
  while (begin < end) {
    const result_case *best = NULL;
    for (const result_case *const next = input_of(result, begin).end; begin < next; begin++)
      best = faster(best, begin);
    if (best) {
      wins[best->impl_rank]++;
      inputs++;
    }
  }
  return inputs;
}

/* Whether a timed case has the better claim to stand for its family or variant. */
static bool leads(const result_case *row, const result_case *leader, const size_t *wins) {
  if (row->host != leader->host)
    return leader->host;
  if (wins[row->impl_rank] != wins[leader->impl_rank])
    return wins[row->impl_rank] > wins[leader->impl_rank];
  if (row->x != leader->x)
    return row->x > leader->x;
  return same_input(row, leader) && row->median_us < leader->median_us;
}

typedef enum { ALONE, BESIDE_A_RIVAL, AGAINST_A_PEER } company;

/* CPU code is no company for GPU code, unless it is the peer: it stops at small sizes. */
static company company_of(const result_file *result, const result_case *row) {
  if (row->peer && !row->is_peer)
    return AGAINST_A_PEER;
  const input_cases input = input_of(result, row);
  company found = ALONE;
  for (const result_case *other = input.begin; other < input.end; other++) {
    if (other == row || !is_timed(other) || other->host != row->host)
      continue;
    if (row->is_peer && !other->is_peer)
      return AGAINST_A_PEER;
    found = BESIDE_A_RIVAL;
  }
  return found;
}

/* From the leader's largest case, down through the smaller ones of that variant. */
static const result_case *case_to_compare(const result_file *result, const result_case *largest) {
  const result_case *chosen = largest;
  for (const result_case *row = largest;
       row > result->cases && row[-1].variant_rank == largest->variant_rank;) {
    row--;
    if (row->impl_rank == largest->impl_rank && is_timed(row) &&
        company_of(result, row) > company_of(result, chosen))
      chosen = row;
  }
  return chosen;
}

static bool can_be_subject(const result_case *row) {
  return !row->is_peer && strcmp(row->key.impl, "reference") != 0;
}

static const result_case *subject_of(const result_file *result, const result_case *compared) {
  if (can_be_subject(compared))
    return compared;
  const input_cases input = input_of(result, compared);
  const result_case *best = NULL;
  for (const result_case *row = input.begin; row < input.end; row++)
    if (can_be_subject(row) && row->host == compared->host)
      best = faster(best, row);
  return best ? best : compared;
}

winner winner_of(const result_file *result, const result_case *begin, const result_case *end) {
  size_t *const wins = allocate(result->count, sizeof *wins);
  winner found = {.inputs = count_wins(result, begin, end, wins)};
  const result_case *leader = NULL;
  for (const result_case *row = begin; row < end; row++)
    if (is_timed(row) && (!leader || leads(row, leader, wins)))
      leader = row;
  if (leader) {
    found.wins = wins[leader->impl_rank];
    found.compared = case_to_compare(result, leader);
    found.subject = subject_of(result, found.compared);
  }
  free(wins);
  return found;
}
