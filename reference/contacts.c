#include "reference/contacts.h"

#include <stdlib.h>
#include <string.h>

#include "kit/values.h"
#include "kit/verdict.h"
#include "reference/sort.h"
#include "reference/sum.h"
#include "support/base.h"

static bool same_pair(const wm_contact *x, const wm_contact *y) {
  return x->a == y->a && x->b == y->b;
}
static bool same_contact(const wm_contact *x, const wm_contact *y) {
  return same_pair(x, y) && x->shape == y->shape;
}

/* An open-addressed table of positions plus one. */
typedef struct {
  const wm_contact *records;
  uint32_t *slots;
  uint64_t mask;
} contact_set;

static contact_set set_open(const wm_contact *records, uint64_t count) {
  uint64_t size = 2;
  while (size < 2 * count)
    size *= 2;
  return (contact_set){records, allocate(size, sizeof(uint32_t)), size - 1};
}

static uint64_t home_of(const contact_set *set, const wm_contact *contact) {
  return wm_random(wm_random(wm_random(0, contact->a), contact->b), contact->shape) & set->mask;
}

/* The slot that holds the contact, or the empty one where it belongs. */
static uint32_t *set_slot(const contact_set *set, const wm_contact *contact) {
  uint64_t slot = home_of(set, contact);
  while (set->slots[slot] && !same_contact(&set->records[set->slots[slot] - 1], contact))
    slot = (slot + 1) & set->mask;
  return &set->slots[slot];
}

uint64_t contacts_first_duplicate(const wm_contact *contacts, uint64_t count) {
  const contact_set seen = set_open(contacts, count);
  uint64_t i = 0;
  for (; i < count && !*set_slot(&seen, &contacts[i]); i++)
    *set_slot(&seen, &contacts[i]) = (uint32_t)i + 1;
  free(seen.slots);
  return i;
}

static float rounded_up(double bound) { return bound > 0 ? nextafterf((float)bound, INFINITY) : 0; }

void contacts_total(const wm_contacts_args *args, totalled_contact *sorted) {
  const uint64_t n = *args->contact_count;
  uint64_t *const keys = allocate_large(n, sizeof *keys);
  uint32_t *const ranks = allocate_large(n, sizeof *ranks);
  for (int by_a = 0; by_a < 2; by_a++) {
#pragma omp parallel for if (n > PARALLEL_MIN)
    for (uint64_t i = 0; i < n; i++) {
      ranks[i] = by_a ? ranks[i] : (uint32_t)i;
      keys[i] = by_a ? args->contacts[ranks[i]].a : args->contacts[i].b;
    }
    sort_ranks(keys, ranks, n);
  }
#pragma omp parallel for if (n > PARALLEL_MIN)
  for (uint64_t i = 0; i < n; i++)
    sorted[i].record = args->contacts[ranks[i]];
  free(keys);
  free(ranks);

#pragma omp parallel for if (n > PARALLEL_MIN)
  for (uint64_t first = 0; first < n; first++) {
    if (first > 0 && same_pair(&sorted[first].record, &sorted[first - 1].record))
      continue;
    running_sum sum = {0};
    uint64_t end = first;
    for (; end < n && same_pair(&sorted[end].record, &sorted[first].record); end++)
      sum_add(&sum, sorted[end].record.force);
    const float bound = rounded_up(sum_bound(&sum, false)),
                peer_bound = rounded_up(sum_bound(&sum, true));
    for (uint64_t i = first; i < end; i++) {
      sorted[i].total = sum.value;
      sorted[i].bound = bound;
      sorted[i].peer_bound = peer_bound;
      sorted[i].flush_bound = (float)sum_flush_bound(&sum);
    }
  }
}

/* The events that follow from the arguments' own previous and exceeded lists. */
static wm_contact_counts find_events(const wm_contacts_args *args, wm_contact *events) {
  const uint64_t before = *args->previous_count, now = *args->exceeded_count;
  const contact_set previous = set_open(args->previous, before);
  bool *const persists = allocate(before, sizeof *persists), *const is_new =
                                                                 allocate(now, sizeof *is_new);
#pragma omp parallel for if (before > PARALLEL_MIN)
  for (uint64_t i = 0; i < before; i++)
    for (uint64_t slot = home_of(&previous, &args->previous[i]);
         !__sync_bool_compare_and_swap(&previous.slots[slot], 0, (uint32_t)i + 1);)
      slot = (slot + 1) & previous.mask;
#pragma omp parallel for if (now > PARALLEL_MIN)
  for (uint64_t i = 0; i < now; i++) {
    const uint32_t match = *set_slot(&previous, &args->exceeded[i]);
    is_new[i] = !match;
    if (match)
      persists[match - 1] = true;
  }

  wm_contact_counts counts = {0};
  for (uint64_t i = 0; i < before; i++)
    if (!persists[i]) {
      events[counts.lost] = args->previous[i];
      events[counts.lost++].total = 0;
    }
  for (uint64_t i = 0; i < now; i++)
    if (is_new[i])
      events[counts.lost + counts.found++] = args->exceeded[i];
  for (uint64_t i = 0; i < before; i++)
    if (persists[i])
      events[counts.lost + counts.found + counts.persisting++] = args->previous[i];
  free(previous.slots);
  free(persists);
  free(is_new);
  return counts;
}

void contacts_reference(const wm_contacts_args *args) {
  totalled_contact *const sorted = allocate_large(*args->contact_count, sizeof *sorted);
  contacts_total(args, sorted);
  uint64_t kept = 0;
  for (uint64_t i = 0; i < *args->contact_count; i++) {
    wm_contact record = sorted[i].record;
    record.total = (float)sorted[i].total;
    if (record.total > record.threshold * *args->dt)
      args->exceeded[kept++] = record;
  }
  free(sorted);
  *args->exceeded_count = kept;
  *args->counts = find_events(args, args->events);
}

static void compare_float(wm_tally *tally, uint64_t index, const char *what, const float *value,
                          const float *expected) {
  if (bits_at(WM_F32, value, 0) != bits_at(WM_F32, expected, 0))
    wm_tally_wrong(tally, index, what, *value, *expected, 0);
}

static void compare_fields(wm_tally *tally, uint64_t index, const wm_contact *got,
                           const wm_contact *want) {
  if (got->a != want->a)
    wm_tally_equal(tally, index, "wrong body a", got->a, want->a);
  else if (got->b != want->b)
    wm_tally_equal(tally, index, "wrong body b", got->b, want->b);
  else
    wm_tally_equal(tally, index, "wrong shape", got->shape, want->shape);
  if (!same_contact(got, want))
    return;
  compare_float(tally, index, "wrong force", &got->force, &want->force);
  compare_float(tally, index, "wrong threshold", &got->threshold, &want->threshold);
}

static float flushed(float value) { return fabsf(value) < FLT_MIN ? 0 : value; }

/* Walks both lists in step. A record within its bound of the threshold may be kept or not. */
static bool compare_exceeded(const wm_contacts_args *args, const totalled_contact *sorted,
                             wm_verdict *verdict) {
  const uint64_t kept = *args->exceeded_count;
  wm_tally tally = {0};
  uint64_t next = 0;
  for (const totalled_contact *want = sorted; want < sorted + *args->contact_count; want++) {
    const double bound = (double)(verdict->peer ? want->peer_bound : want->bound) +
                         (verdict->flushes ? (double)want->flush_bound : 0);
    const float limit = want->record.threshold * *args->dt;
    const float other_limit =
        verdict->flushes ? flushed(flushed(want->record.threshold) * flushed(*args->dt)) : limit;
    const wm_contact *const got = &args->exceeded[next];
    /* A total beyond the range of a float is right as an infinity. */
    const double total = isinf((float)want->total) ? (double)(float)want->total : want->total;
    if (next < kept && same_contact(got, &want->record)) {
      compare_fields(&tally, next, got, &want->record);
      wm_tally_close(&tally, next, (double)got->total, total, bound);
      if (!(got->total > limit) && !(got->total > other_limit))
        wm_tally_wrong(&tally, next, "a kept record whose total is not over its threshold",
                       got->total, limit, 0);
      next++;
    } else if (total - (isfinite(total) ? bound : 0) > (double)fmaxf(limit, other_limit)) {
      wm_tally_wrong(&tally, next,
                     "a record over its threshold is missing or out of order, by shape",
                     next < kept ? (long double)got->shape : (long double)NAN,
                     (long double)want->record.shape, 0);
    }
  }
  wm_verdict_add(verdict, "exceeded", &tally);
  return !tally.wrong && verdict_equal(verdict, "exceeded_count", "wrong count", kept, next);
}

static void compare_events(const wm_contacts_args *args, wm_verdict *verdict) {
  wm_contact *const events =
      allocate_large(*args->previous_count + *args->exceeded_count, sizeof *events);
  const wm_contact_counts want = find_events(args, events), *const got = args->counts;
  wm_tally tally = {0};
  wm_tally_equal(&tally, 0, "wrong number of lost events", got->lost, want.lost);
  wm_tally_equal(&tally, 1, "wrong number of found events", got->found, want.found);
  wm_tally_equal(&tally, 2, "wrong number of persisting events", got->persisting, want.persisting);
  wm_tally_equal(&tally, 3, "wrong status", got->status, 0);
  wm_verdict_add(verdict, "counts", &tally);
  const uint64_t count = tally.wrong ? 0 : want.lost + want.found + want.persisting;
#pragma omp parallel if (count > PARALLEL_MIN)
  {
    wm_tally own = {0};
#pragma omp for nowait
    for (uint64_t i = 0; i < count; i++) {
      compare_fields(&own, i, &args->events[i], &events[i]);
      if (same_contact(&args->events[i], &events[i]))
        compare_float(&own, i, "wrong total", &args->events[i].total, &events[i].total);
    }
    wm_verdict_add(verdict, "events", &own);
  }
  free(events);
}

void contacts_compare(const wm_contacts_args *args, const totalled_contact *sorted,
                      wm_verdict *verdict) {
  if (compare_exceeded(args, sorted, verdict))
    compare_events(args, verdict);
  wm_verdict_fact(verdict, "lost", args->counts->lost);
  wm_verdict_fact(verdict, "found", args->counts->found);
  wm_verdict_fact(verdict, "persisting", args->counts->persisting);
}
