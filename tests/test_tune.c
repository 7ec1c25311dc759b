/* Knobs, and the search for their best verified setting. */
#include "harness/tune/search.h"
#include "tests/common.h"

#define KNOBS "--plugin \"$BUILD\"/tests/knobs.so -f negate -o result.json"
#define FEW KNOBS " -i few"

static const cJSON *read_best(void) {
  static cJSON *best;
  wm_error error;
  cJSON_Delete(best);
  best = must(json_read("best.json", SIZE_MAX / 2, &error));
  return best;
}

TEST(a_knob_has_its_default_or_the_given_value) {
  outcome ran = on_cpu(0, "run " FEW);
  assert_near(number_at(case_with(ran, "negate/few/n=1000"), "config.way"), 0, 0);
  ran = on_cpu(1, "check " FEW " --knob WAY=7");
  const cJSON *const failed = case_with(ran, "n=7");
  assert_near(number_at(failed, "config.way"), 7, 0);
  assert_contains(text_at(failed, "reproduce"), "--knob way=7");
  assert_case(on_cpu(0, "run " FEW " --knob way=8"), "few", "skip", "that way is not valid");
}

TEST(bad_knobs_are_refused) {
  static const char *const OPTIONS[][2] = {
      {"run --knob way=9", "has no value 9; its values are 0, 1"},
      {"tune --knob way=1,9", "has no value 9"},
      {"run --knob way=1,2", "one value here"},
      {"tune --knob wya=1", "no selected implementation has that knob"},
      {"tune --knob way", "expected NAME=VALUES"},
      {"run --tuned absent.json", "absent.json"}};
  for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
    assert_contains(on_cpu(2, "%s " FEW, OPTIONS[i][0]).printed, OPTIONS[i][1]);
  assert_contains(on_cpu(2, "tune " KNOBS " -i reference").printed, "has knobs to tune");

  static const char *const DECLARED[][2] = {{"way", "a name and its values"},
                                            {"way=1,1", "twice"},
                                            {"way=1 WAY=2", "duplicate name"},
                                            {"way=0.5", "not a whole number"},
                                            {"a=1..2000:+1 b=1..2000:+1", "the limit is 1048576"}};
  for (size_t i = 0; i < COUNT_OF(DECLARED); i++) {
    const outcome ran = shell("FEW_KNOBS='%s' warpmark run " FEW, DECLARED[i][0]);
    assert_int_equal(ran.code, 2);
    assert_contains(ran.printed, DECLARED[i][1]);
  }
}

TEST(only_a_verified_setting_wins) {
  const outcome ran = on_cpu(0, "tune " FEW " -a n=1000,2000 --best best.json");
  assert_near(number_at(case_with(ran, "n=1000"), "config.way"), 1, 0);
  assert_near(number_at(case_with(ran, "n=2000"), "config.way"), 2, 0);
  assert_contains(ran.printed, "Best single setting: way=3");
  assert_contains(ran.printed, "Rejected way=4: fail at negate/few/n=1000");
  assert_contains(ran.printed, "Rejected way=5: crash");
  assert_contains(ran.printed, "Rejected way=6: fail");
  assert_contains(ran.printed, "Rejected way=7: fail at negate/few/n=1:");
  const cJSON *const best = read_best();
  assert_int_equal(cJSON_GetArraySize(at(best, "variants.0.rejected")), 4);
  assert_true(number_at(best, "cases.0.default_us") > 2 * number_at(best, "cases.0.median_us"));

  /* A size that was not tuned gets the best single setting. */
  const outcome tuned = on_cpu(0, "run " FEW " -a n=1000,2000,3000 --tuned best.json");
  for (int i = 0; i < 3; i++)
    assert_near(number_at(tuned.json, TEXT("cases.%d.config.way", i)), i + 1, 0);
  assert_contains(on_cpu(2, "run " KNOBS " -i many --tuned best.json").printed,
                  "no setting for any");
  write_file("best.json",
             "{\"tuned\": 1, \"variants\": [{\"id\": \"negate/few\", \"config\": {\"way\": 11}}]}");
  assert_contains(on_cpu(2, "run " FEW " --tuned best.json").printed,
                  "best.json: negate/few: the knob 'way' has no value 11");
}

TEST(a_limited_knob_cannot_win_with_its_default) {
  const outcome ran = on_cpu(1, "tune " FEW " --knob way=4,7 --best best.json");
  assert_contains(ran.printed, "No verified setting");
  assert_null(at(read_best(), "cases.0.config"));
}

TEST(a_tuning_has_a_picture) {
  need_program("gnuplot");
  assert_int_equal(shell("warpmark tune " FEW " --knob way=0,1 --plots tuned").code, 0);
  assert_contains(shell("cat tuned/negate_few.tuning.svg").printed, "way=1");
}

#define BEST_OF_MANY "{\"threads\":256,\"items\":6,\"stages\":3,\"vector\":1}"

/* Only the best of its 630 valid settings is within 2% of the best. */
TEST(a_search_finds_the_best_of_many_settings_with_a_quarter_of_the_tries) {
  on_cpu(0, "tune " KNOBS " -i many --best best.json");
  const cJSON *const found = at(read_best(), "cases.0");
  assert_string_equal(kept(cJSON_PrintUnformatted(at(found, "config"))), BEST_OF_MANY);
  assert_in_range(number_at(found, "tried"), 1, 630 / 4);
  assert_contains(on_cpu(0, "tune " KNOBS " -i many --budget 0.01").printed, "out of time");
}

TEST(one_disturbed_try_does_not_hide_the_best_setting) {
  write_file("disturb", "");
  on_cpu(0, "tune " KNOBS " -i many --knob threads=128,256 --knob items=5,6,7 --best best.json");
  assert_int_equal(shell("test -e disturb").code, 1);
  assert_string_equal(kept(cJSON_PrintUnformatted(at(read_best(), "cases.0.config"))),
                      BEST_OF_MANY);
}

/* The seed chooses the best point. Two knobs trade against each other, a third has a bump on every
 * third value, and each point is up to 1% off. */
static double landscape(const search_grid *grid, uint64_t seed, size_t point) {
  size_t positions[WM_MAX_KNOBS];
  positions_of(grid, point, positions);
  double away[WM_MAX_KNOBS] = {0};
  double us = 1 + 0.01 * wm_random_unit(seed, WM_MAX_KNOBS + point);
  for (size_t i = 0; i < grid->rank; i++) {
    const double *const values = grid->values[i];
    away[i] = log2(values[positions[i]] / values[wm_random(seed, i) % grid->sizes[i]]);
    us += 0.03 * fabs(away[i]);
  }
  return us + 0.2 * fabs(away[0] + away[1]) + (positions[2] % 3 == 1 ? 0.15 : 0);
}

TEST(the_search_comes_within_2_percent_on_many_landscapes) {
  enum { LANDSCAPES = 200 };
  static const double DOUBLING[] = {1, 2, 4, 8, 16, 32};
  static const double COUNTING[] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  const search_grid grid = {4, {6, 9, 5, 2}, {DOUBLING, COUNTING, COUNTING, DOUBLING}};
  int near = 0;
  for (uint64_t seed = 0; seed < LANDSCAPES; seed++) {
    double best[2] = {HUGE_VAL, HUGE_VAL};
    for (int exhaustive = 0; exhaustive < 2; exhaustive++) {
      search_state search = search_start(&grid, exhaustive, seed + 1000);
      for (size_t point = 0; search_next(&search, &point);) {
        search_report(&search, point, landscape(&grid, seed, point));
        best[exhaustive] = fmin(best[exhaustive], landscape(&grid, seed, point));
      }
      assert_int_equal(search.visit_count, exhaustive ? 540 : 90);
      search_free(&search);
    }
    near += best[0] <= 1.02 * best[1];
  }
  print_message("The search came within 2%% on %d of %d landscapes.\n", near, LANDSCAPES);
  assert_in_range(near, LANDSCAPES - 2, LANDSCAPES);
}

RUN_TESTS(T(a_knob_has_its_default_or_the_given_value), T(bad_knobs_are_refused),
          T(only_a_verified_setting_wins), T(a_limited_knob_cannot_win_with_its_default),
          T(a_tuning_has_a_picture),
          T(a_search_finds_the_best_of_many_settings_with_a_quarter_of_the_tries),
          T(one_disturbed_try_does_not_hide_the_best_setting),
          T(the_search_comes_within_2_percent_on_many_landscapes))
