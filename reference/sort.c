#include "reference/sort.h"

#include <stdlib.h>
#include <string.h>

#include "kit/values.h"
#include "support/base.h"

enum { BITS = 8, DIGITS = 1 << BITS, PIECE = 1 << 17, IN_CACHE = 1 << 16 };

typedef struct {
  void *keys;
  uint32_t *values;
} pairs;

key_order order_for(const wm_sort_ex_args *args) {
  const element_type *const type = require_type(args->type);
  if (!(SORT_KEY_TYPES & TYPE_BIT(args->type)))
    refuse_type("the reference sort", args->type);
  const uint32_t width = 8 * (uint32_t)type->bytes;
  const uint32_t compared = width - args->ignored_low_bits - args->ignored_high_bits;
  return (key_order){.storage = width == 32 ? WM_U32 : WM_U64,
                     .kind = type->kind,
                     .sign = (uint64_t)1 << (width - 1),
                     .infinity = width == 32 ? 0x7F800000 : (uint64_t)0x7FF << 52,
                     .reversal = args->order == WM_DESCENDING ? UINT64_MAX : 0,
                     .mask =
                         compared ? UINT64_MAX >> (64 - compared) << args->ignored_low_bits : 0};
}

/* The bits of the keys' places that one pass sorts by. */
typedef struct {
  uint32_t shift;
  uint64_t mask;
} digit_bits;

/* Each key goes through one pass for each digit, and the passes go back and forth between two sides
 * so that the last one writes the first side. */
typedef struct {
  key_order order;
  digit_bits digits[64 / BITS]; /* the lowest first */
  pairs sides[2];
} sort_plan;

/* The positions from `begin` to before `end`, and where their pairs are now. */
typedef struct {
  uint64_t begin;
  uint64_t end;
  const void *keys;
  const uint32_t *values; /* NULL for each key's position */
} group;

static uint64_t digit_of(key_order order, digit_bits digit, uint64_t key) {
  return place_of(order, key) >> digit.shift & digit.mask;
}

/* Unlike bits_at it calls nothing, so the compiler makes a plain loop for each width. */
static uint64_t key_at(bool wide, const void *keys, uint64_t i) {
  return wide ? bits_at(WM_U64, keys, i) : bits_at(WM_U32, keys, i);
}

static void count_digits(key_order order, digit_bits digit, group from, uint64_t *counts) {
  const bool wide = order.storage == WM_U64;
  for (uint64_t i = from.begin; i < from.end; i++)
    counts[digit_of(order, digit, key_at(wide, from.keys, i))]++;
}

static void move_by_digit(key_order order, digit_bits digit, group from, uint64_t *next, pairs to) {
  const bool wide = order.storage == WM_U64;
  for (uint64_t i = from.begin; i < from.end; i++) {
    const uint64_t key = key_at(wide, from.keys, i);
    const uint64_t at = next[digit_of(order, digit, key)]++;
    set_bits(wide ? WM_U64 : WM_U32, to.keys, at, key);
    if (to.values)
      to.values[at] = from.values ? from.values[i] : (uint32_t)i;
  }
}

/* Turns each piece's counts into the positions of its first key with each digit. */
static void place_digits(uint64_t (*next)[DIGITS], uint64_t pieces, uint64_t begin) {
  for (uint64_t digit = 0; digit < DIGITS; digit++)
    for (uint64_t piece = 0; piece < pieces; piece++) {
      const uint64_t count = next[piece][digit];
      next[piece][digit] = begin;
      begin += count;
    }
}

/* A stable counting pass for each of the lowest digits, from the lowest up, on one thread. */
static void sort_small(const sort_plan *plan, group from, uint32_t digits) {
  for (uint32_t pass = 0; pass < digits && from.begin < from.end; pass++) {
    const pairs to = plan->sides[(digits - 1 - pass) % 2];
    uint64_t next[DIGITS] = {0};
    count_digits(plan->order, plan->digits[pass], from, next);
    place_digits(&next, 1, from.begin);
    move_by_digit(plan->order, plan->digits[pass], from, next, to);
    from = (group){from.begin, from.end, to.keys, to.values};
  }
}

static group piece_of(group whole, uint64_t piece) {
  whole.begin += piece * PIECE;
  whole.end = min_u64(whole.end, whole.begin + PIECE);
  return whole;
}

/* One stable counting pass on all threads. It gives the group of each value of the digit. */
static void split(key_order order, digit_bits digit, group from, pairs to, group *parts) {
  const uint64_t pieces = ceil_div(from.end - from.begin, PIECE);
  uint64_t(*const next)[DIGITS] = allocate(pieces, sizeof *next);
#pragma omp parallel for if (pieces > 1)
  for (uint64_t piece = 0; piece < pieces; piece++)
    count_digits(order, digit, piece_of(from, piece), next[piece]);
  place_digits(next, pieces, from.begin);
  for (size_t i = 0; i < DIGITS; i++)
    parts[i] = (group){next[0][i], i + 1 < DIGITS ? next[0][i + 1] : from.end, to.keys, to.values};
#pragma omp parallel for if (pieces > 1)
  for (uint64_t piece = 0; piece < pieces; piece++)
    move_by_digit(order, digit, piece_of(from, piece), next[piece], to);
  free(next);
}

/* A pass over much memory is slow, so a large group is split by its highest digit until the parts
 * fit in the cache. */
// NOLINTNEXTLINE(misc-no-recursion): it is at most as deep as there are digits
static void sort_group(const sort_plan *plan, group from, uint32_t digits) {
  const uint64_t n = from.end - from.begin;
  if (n <= IN_CACHE || digits == 0) {
    sort_small(plan, from, digits);
    return;
  }
  group parts[DIGITS];
  split(plan->order, plan->digits[digits - 1], from, plan->sides[(digits - 1) % 2], parts);
  /* A part with a large share of the keys gets all the threads, and any other gets one. */
  const uint64_t large = max_u64(n / 32, PIECE);
  for (size_t i = 0; i < DIGITS; i++)
    if (parts[i].end - parts[i].begin > large)
      sort_group(plan, parts[i], digits - 1);
#pragma omp parallel for schedule(dynamic)
  for (size_t i = 0; i < DIGITS; i++)
    if (parts[i].end - parts[i].begin <= large)
      sort_group(plan, parts[i], digits - 1);
}

/* The bits in which some keys' places differ. */
static uint64_t varying_bits(key_order order, const void *keys, uint64_t n) {
  const uint64_t first = n ? place_of(order, bits_at(order.storage, keys, 0)) : 0;
  uint64_t varying = 0;
#pragma omp parallel for reduction(| : varying) if (n > PARALLEL_MIN) firstprivate(order)
  for (uint64_t i = 0; i < n; i++)
    varying |= place_of(order, bits_at(order.storage, keys, i)) ^ first;
  return varying;
}

void sort_ex_reference(const wm_sort_ex_args *args) {
  sort_plan plan = {.order = order_for(args)};
  const uint64_t varying = varying_bits(plan.order, args->keys, args->n);
  uint32_t digits = 0;
  for (uint64_t left = varying; left; digits++) {
    const uint32_t shift = (uint32_t)__builtin_ctzll(left);
    plan.digits[digits] = (digit_bits){shift, varying >> shift & (DIGITS - 1)};
    left &= ~((uint64_t)(DIGITS - 1) << shift);
  }
  digits = digits ? digits : 1; /* which copies */

  const bool has_values = args->value_kind != WM_VALUES_NONE;
  const uint64_t spare = digits > 1 ? args->n : 0;
  plan.sides[0] = (pairs){args->sorted_keys, has_values ? args->sorted_values : NULL};
  plan.sides[1] = (pairs){allocate_large(spare, wm_type_bytes(args->type)),
                          has_values ? allocate_large(spare, sizeof(uint32_t)) : NULL};
  const uint32_t *const values = args->value_kind == WM_VALUES_U32 ? args->values : NULL;
  sort_group(&plan, (group){0, args->n, args->keys, values}, digits);
  free(plan.sides[1].keys);
  free(plan.sides[1].values);
}

void sort_reference(const wm_sort_args *args) {
  if (args->type != WM_U32 && args->type != WM_U64)
    refuse_type("the reference sort", args->type);
  const uint32_t width = 8 * (uint32_t)wm_type_bytes(args->type);
  sort_ex_reference(&(wm_sort_ex_args){.size = sizeof(wm_sort_ex_args),
                                       .type = args->type,
                                       .ignored_low_bits = args->begin_bit,
                                       .ignored_high_bits = width - args->end_bit,
                                       .n = args->n,
                                       .keys = args->keys,
                                       .values = args->values,
                                       .sorted_keys = args->sorted_keys,
                                       .sorted_values = args->sorted_values});
}

void sort_ranks(const uint64_t *keys, uint32_t *ranks, uint64_t n) {
  uint64_t *const sorted_keys = allocate_large(n, sizeof *keys);
  uint32_t *const sorted = allocate_large(n, sizeof *ranks);
  sort_reference(&(wm_sort_args){WM_U64, 0, 64, n, keys, ranks, sorted_keys, sorted});
  memcpy(ranks, sorted, n * sizeof *ranks);
  free(sorted_keys);
  free(sorted);
}
