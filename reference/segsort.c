/* Threads share out the segments, except that a long one gets them all. The shortest are sorted by
 * comparison, and the others by the reference sort, whose passes have a fixed cost. */
#include "reference/segsort.h"

#include <stdlib.h>

#include "kit/values.h"
#include "reference/sort.h"
#include "support/base.h"

enum { LONGEST_COMPARED = 48, LONGEST_ON_ONE_THREAD = 1 << 13, SEGMENTS_AT_A_TIME = 16 };

typedef struct {
  uint64_t place;
  uint32_t position;
} ranked_key;

static int by_place_then_position(const void *left, const void *right) {
  const ranked_key *const a = left;
  const ranked_key *const b = right;
  if (a->place != b->place)
    return a->place < b->place ? -1 : 1;
  return (a->position > b->position) - (a->position < b->position);
}

/* The sort of keys [begin, end) alone. */
static wm_sort_ex_args part_of(const wm_segsort_args *args, uint32_t begin, uint32_t end) {
  const size_t skipped = begin * wm_type_bytes(args->type);
  const bool reads_values = args->value_kind == WM_VALUES_U32;
  const bool writes_values = args->value_kind != WM_VALUES_NONE;
  return (wm_sort_ex_args){.size = sizeof(wm_sort_ex_args),
                           .type = args->type,
                           .order = args->order,
                           .value_kind = args->value_kind,
                           .ignored_low_bits = args->ignored_low_bits,
                           .ignored_high_bits = args->ignored_high_bits,
                           .n = end - begin,
                           .keys = (const char *)args->keys + skipped,
                           .values = reads_values ? args->values + begin : NULL,
                           .sorted_keys = (char *)args->sorted_keys + skipped,
                           .sorted_values = writes_values ? args->sorted_values + begin : NULL};
}

static void sort_by_comparison(const wm_segsort_args *args, key_order order, uint32_t begin,
                               uint32_t end) {
  ranked_key room[LONGEST_COMPARED];
  for (uint32_t i = begin; i < end; i++)
    room[i - begin] = (ranked_key){place_of(order, bits_at(order.storage, args->keys, i)), i};
  qsort(room, end - begin, sizeof *room, by_place_then_position);
  for (uint32_t i = begin; i < end; i++) {
    const uint32_t from = room[i - begin].position;
    set_bits(order.storage, args->sorted_keys, i, bits_at(order.storage, args->keys, from));
    if (args->value_kind != WM_VALUES_NONE)
      args->sorted_values[i] = args->value_kind == WM_VALUES_RANKS ? from : args->values[from];
  }
}

static void sort_by_digits(const wm_segsort_args *args, uint32_t begin, uint32_t end) {
  const wm_sort_ex_args part = part_of(args, begin, end);
  sort_ex_reference(&part);
  if (args->value_kind == WM_VALUES_RANKS)
    for (uint32_t i = begin; i < end; i++)
      args->sorted_values[i] += begin;
}

void segsort_reference(const wm_segsort_args *args) {
  const wm_sort_ex_args whole = part_of(args, 0, (uint32_t)args->n);
  const key_order order = order_for(&whole);
  const uint32_t *const offsets = args->offsets;
#pragma omp parallel for schedule(dynamic, SEGMENTS_AT_A_TIME) if (args->n > PARALLEL_MIN)
  for (uint64_t s = 0; s < args->segments; s++) {
    const uint32_t length = offsets[s + 1] - offsets[s];
    if (length <= LONGEST_COMPARED)
      sort_by_comparison(args, order, offsets[s], offsets[s + 1]);
    else if (length <= LONGEST_ON_ONE_THREAD)
      sort_by_digits(args, offsets[s], offsets[s + 1]);
  }
  for (uint64_t s = 0; s < args->segments; s++)
    if (offsets[s + 1] - offsets[s] > LONGEST_ON_ONE_THREAD)
      sort_by_digits(args, offsets[s], offsets[s + 1]);
  if (args->status)
    *args->status = 0;
}
