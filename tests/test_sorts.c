/* The sort and segsort families on the CPU: their references, their inputs, and the mistakes that
 * the check suite must catch. */
#include "reference/segsort.h"
#include "reference/sort.h"
#include "support/base.h"
#include "tests/common.h"
#include "warpmark/kit.h"

#define MISTAKES "--plugin \"$BUILD/tests/sort_mistakes.so\""

TEST(floats_order_as_in_numpy_and_keep_their_bits) {
  enum { N = 9 };
  /* NaN, +0, -Inf, -NaN, -0, +Inf, the least subnormal, -1, and +0 again. */
  static const uint32_t KEYS[N] = {0x7FC00001, 0, 0xFF800000, 0xFFC00000, 0x80000000,
                                   0x7F800000, 1, 0xBF800000, 0};
  static const uint32_t RANKS[][N] = {
      [WM_ASCENDING] = {2, 7, 1, 4, 8, 6, 5, 0, 3}, [WM_DESCENDING] = {0, 3, 5, 6, 1, 4, 8, 7, 2}};
  for (wm_sort_order order = WM_ASCENDING; order <= WM_DESCENDING; order++) {
    uint32_t sorted[N];
    uint32_t ranks[N];
    sort_ex_reference(&(wm_sort_ex_args){.type = WM_F32,
                                         .order = order,
                                         .value_kind = WM_VALUES_RANKS,
                                         .n = N,
                                         .keys = KEYS,
                                         .sorted_keys = sorted,
                                         .sorted_values = ranks});
    assert_memory_equal(ranks, RANKS[order], sizeof ranks);
    for (int i = 0; i < N; i++)
      assert_int_equal(sorted[i], KEYS[ranks[i]]);
  }
}

/* The reference changes its method after 48 keys, and again after 8,192. */
TEST(segments_are_sorted_apart_and_stably) {
  enum { N = 30000, DIFFERENT_KEYS = 30 };
  static const uint32_t OFFSETS[] = {0, 0, 1, 49, 98, 500, 500, 8692, 16885, N, N};
  int64_t *const keys = ARRAY(int64_t, N);
  int64_t *const sorted = ARRAY(int64_t, N);
  uint32_t *const ranks = ARRAY(uint32_t, N);
  for (uint64_t i = 0; i < N; i++)
    keys[i] = (int64_t)wm_random(1, wm_random(2, i) % DIFFERENT_KEYS);
  segsort_reference(&(wm_segsort_args){.type = WM_I64,
                                       .order = WM_DESCENDING,
                                       .value_kind = WM_VALUES_RANKS,
                                       .n = N,
                                       .segments = COUNT_OF(OFFSETS) - 1,
                                       .offsets = OFFSETS,
                                       .keys = keys,
                                       .sorted_keys = sorted,
                                       .sorted_values = ranks});
  for (size_t s = 0; s + 1 < COUNT_OF(OFFSETS); s++)
    for (uint32_t i = OFFSETS[s]; i < OFFSETS[s + 1]; i++) {
      assert_true(ranks[i] >= OFFSETS[s] && ranks[i] < OFFSETS[s + 1]);
      assert_true(sorted[i] == keys[ranks[i]]);
      if (i > OFFSETS[s])
        assert_true(sorted[i - 1] > sorted[i] ||
                    (sorted[i - 1] == sorted[i] && ranks[i - 1] < ranks[i]));
    }
}

/* `right` shares no code with the references, so its passing also checks them. */
TEST(the_check_suite_catches_each_known_mistake) {
  static const char NAMES[] =
      "ignores_sign,splits_zeros,negative_nans_first,flushes_subnormals,renames_nans,reverses_ties,"
      "negates_to_descend,ignores_last_bit,ranks_within_segment,assumes_equal_lengths,"
      "stops_at_empty_segment";
  const outcome ran =
      on_cpu(1, "check " MISTAKES " -f sort,segsort -i right,%s -o result.json", NAMES);
  assert_true(count_cases(ran, "/right/", "pass") > 100);
  assert_int_equal(count_cases(ran, "/right/", "fail") + count_cases(ran, "", "crash"), 0);
  for (char *rest = TEXT("%s", NAMES); rest;) {
    const char *const name = strsep(&rest, ",");
    if (count_cases(ran, TEXT("/%s/", name), "fail") == 0)
      fail_msg("no case of the check suite caught %s", name);
  }
}

TEST(equal_lengths_are_not_equal_in_the_fresh_input) {
  const outcome ran = on_cpu(1, "check smoke " MISTAKES " -f segsort -i assumes_equal_lengths "
                                "-a lengths=equal -a n=1001 -o result.json");
  assert_case(ran, "assumes_equal_lengths", "fail", "on fresh inputs");
}

/* The sorted keys of a generated case of KEY_COUNT keys. */
enum { KEY_COUNT = 50000 };
static const void *generated(const char *type, const char *dist) {
  on_cpu(0, "check smoke -f sort -i reference -a type=%s -a dist=%s -a n=%d --dump keys", type,
         dist, KEY_COUNT);
  size_t bytes = 0;
  return read_npy(
      TEXT("keys/sort/reference/type=%s,dist=%s,n=%d/sorted_keys.npy", type, dist, KEY_COUNT),
      "descr", &bytes);
}

static size_t different_prefixes(const uint64_t *sorted, int dropped_bits) {
  size_t count = 1;
  for (size_t i = 1; i < KEY_COUNT; i++)
    count += sorted[i] >> dropped_bits != sorted[i - 1] >> dropped_bits;
  return count;
}

TEST(distributions_are_what_their_names_say) {
  /* 15.87% of a normal distribution lies more than a deviation below its mean. */
  const double *const normal = generated("f64", "normal");
  assert_near(normal[KEY_COUNT * 1587 / 10000], -1, 0.04);
  assert_near(normal[KEY_COUNT / 2], 0, 0.03);
  assert_in_range(different_prefixes(generated("u64", "zipf"), 0), 1000, 1023);
  assert_int_equal(different_prefixes(generated("u64", "prefix"), 20), 1);
  assert_int_equal(different_prefixes(generated("u64", "ends"), 0), 4);
  /* Clustered points leave most cells of a 16^3 grid empty, yet hardly any two coincide. */
  const uint64_t *const morton = generated("u64", "morton");
  assert_in_range(different_prefixes(morton, 63 - 12), 64, 4096 / 3);
  assert_true(different_prefixes(morton, 0) > KEY_COUNT - 10);
  const int32_t *const special = generated("i32", "special");
  assert_true(special[0] == INT32_MIN && special[KEY_COUNT - 1] == INT32_MAX);
}

TEST(signed_keys_come_from_a_file) {
  write_npy("keys.npy", "<i8", "(3,)", (int64_t[]){5, INT64_MIN, -1}, 3 * sizeof(int64_t));
  on_cpu(0, "check -f sort -i reference --input keys.npy -a values=ranks --dump out");
  const outcome found = shell("cp out/sort/reference/type=i64,*/sorted_values.npy ranks.npy");
  assert_int_equal(found.code, 0);
  size_t bytes = 0;
  assert_memory_equal(read_npy("ranks.npy", "<u4", &bytes), ((uint32_t[]){1, 2, 0}), 12);
}

RUN_TESTS(T(floats_order_as_in_numpy_and_keep_their_bits), T(segments_are_sorted_apart_and_stably),
          T(the_check_suite_catches_each_known_mistake),
          T(equal_lengths_are_not_equal_in_the_fresh_input),
          T(distributions_are_what_their_names_say), T(signed_keys_come_from_a_file))
