/* Verdicts on uneven rounds, new cards, damaged histories and jobs, as a user meets them. */
#include "tests/synthetic.h"

static const char ID[] = "a/b/n=1";

static cJSON *night_of(int number, double us) {
  cJSON *const result = new_result(number);
  add_timed(result, ID, us, 5, 0.001);
  return result;
}

static cJSON *with_rounds(int number, const char *rounds_us) {
  return with(night_of(number, 200), "cases.0.time.rounds_us", rounds_us);
}

static cJSON *on_card(cJSON *result, const char *card) {
  return with(result, "run.device.uuid", TEXT("\"%s\"", card));
}

static cJSON *regressed(cJSON *result) {
  return with(result, "run.regressions", TEXT("[\"%s\"]", ID));
}

static void store(const char *folder, int number, cJSON *result) {
  shell("mkdir -p %s", folder);
  save(result, TEXT("%s/%d.json", folder, number));
}

/* Judges a result by a folder or a file. */
static const char *judged(int code, const char *old, cJSON *result) {
  save(result, "new.json");
  return on_cpu(code, "compare %s new.json", old).printed;
}

/* ---- Uneven rounds ---- */

TEST(uneven_rounds_are_slower_or_noisy_but_never_unchanged) {
  save(night_of(0, 200), "old.json");
  judged(3, "old.json", with_rounds(1, "[[400],[600],[800]]"));
  judged(3, "old.json", with_rounds(1, "[[210],[9000]]"));
  assert_contains(judged(4, "old.json", with_rounds(1, "[[200],[200],[200],[300],[300]]")),
                  "No verdict: 1 too noisy to judge");
  judged(4, "old.json", with_rounds(1, "[[100],[400],[200]]"));
  judged(0, "old.json", with_rounds(1, "[[200],[200],[200],[200],[300]]"));
  on_cpu(0, "compare old.json new.json --threshold 60");

  save(with_rounds(0, "[[100],[140],[200]]"), "wild.json");
  judged(4, "wild.json", night_of(1, 190));
  judged(3, "wild.json", night_of(1, 320));
}

TEST(an_uneven_first_night_hides_nothing_and_calm_nights_tighten_the_limit) {
  static const char *const FIRST_NIGHTS[] = {"[[200],[300],[200.1],[300],[199.9]]",
                                             "[[200],[300],[300],[300],[200]]",
                                             "[[190],[196],[200],[204],[210]]"};
  for (size_t i = 0; i < COUNT_OF(FIRST_NIGHTS); i++) {
    const char *const folder = TEXT("uneven-%zu", i);
    store(folder, 0, with_rounds(0, FIRST_NIGHTS[i]));
    if (i != 1) /* there most rounds were slower still */
      judged(3, folder, night_of(1, 280));
    store(folder, 1, night_of(1, 200));
    judged(3, folder, night_of(2, 280));
    for (int number = 2; number < 5; number++)
      store(folder, number, night_of(number, 200));
    judged(3, folder, night_of(5, 204));
    judged(0, folder, night_of(5, 200));
  }
}

TEST(accepting_an_uneven_night_leaves_a_tight_limit) {
  store("accepted", 0, night_of(0, 100));
  store("accepted", 1, regressed(with_rounds(1, "[[200],[300],[200.1],[300],[199.9]]")));
  on_cpu(0, "accept accepted");
  judged(0, "accepted", night_of(2, 200));
  judged(3, "accepted", night_of(2, 206));
}

/* ---- Cards, clocks and damage ---- */

TEST(three_agreeing_nights_start_a_new_cards_baseline) {
  store("cards", 0, night_of(0, 200));
  for (int number = 1; number <= 3; number++) {
    assert_contains(judged(0, "cards", on_card(night_of(number, 214), "B")), "Another card");
    store("cards", number, on_card(night_of(number, 208), "B"));
    store("slow", number, on_card(night_of(number, 260), "B"));
  }
  judged(0, "cards", on_card(night_of(4, 208), "B"));
  judged(3, "cards", on_card(night_of(4, 214), "B"));
  judged(3, "cards", night_of(4, 206));
  /* A regression does not come in with a card, and one card does not excuse the next. */
  store("slow", 0, night_of(0, 200));
  judged(3, "slow", on_card(night_of(4, 260), "B"));
  judged(3, "cards", on_card(night_of(4, 222), "C"));
}

TEST(a_regressed_night_is_no_baseline_after_damage_or_a_wrong_clock) {
  store("clock", 5, night_of(5, 200));
  store("clock", 6, regressed(night_of(1, 300)));
  judged(3, "clock", night_of(7, 300));
  judged(0, "clock", night_of(7, 200));
  write_file("clock/5.json", "{");
  assert_contains(judged(3, "clock", night_of(7, 300)), "recorded as a regression");
  judged(0, "clock", night_of(7, 200));
  on_cpu(0, "accept clock");
  judged(0, "clock", night_of(7, 300));
}

TEST(built_in_cpu_times_count_beside_a_gpu_only_by_name) {
  for (int side = 0; side < 2; side++) {
    cJSON *const result = night_of(side, 200);
    with(add_timed(result, "scan/reference/type=u32,n=9", side ? 300 : 200, 5, 0), "host", "true");
    with(add_timed(result, "scan/mine/type=u32,n=9", side ? 300 : 200, 5, 0), "host", "true");
    save(result, TEXT("%d.json", side));
  }
  assert_contains(on_cpu(3, "compare 0.json 1.json").printed,
                  "1 slower, 1 on the CPU and not counted");
  assert_contains(on_cpu(0, "compare 0.json 1.json --threshold scan/mine=90").printed, "+50.0%");
  on_cpu(3, "compare 0.json 1.json -i reference");
}

/* ---- Real nights. The factors are large and the thresholds wide, since tests share the cores.
 * ---- */

static outcome nightly(int code, const char *settings, const char *arguments) {
  const outcome ran = shell("%s warpmark nightly --allow-cpu --plugin $BUILD/tests/tunable.so "
                            "-i host --threshold 400 --rounds 3 %s",
                            settings, arguments);
  if (ran.code != code)
    fail_msg("exit code %d, expected %d\n%s", ran.code, code, ran.printed);
  return ran;
}

static void write_suite(const char *path, const char *sizes) {
  write_file(path, TEXT("{\"sweeps\":[{\"family\":\"tunable\",\"axes\":{\"n\":\"%s\"}}]}", sizes));
}

#define SLOW "TUNABLE_FACTOR=50"

TEST(a_noisy_case_is_measured_again_and_exits_4) {
  write_suite("one.json", "2000");
  nightly(0, "", "one.json --history noisy");
  const outcome ran =
      nightly(4, "TUNABLE_UNEVEN=3000", "one.json --history noisy --rounds 4 -o result.json");
  assert_contains(ran.printed, "1 too noisy to judge");
  assert_non_null(at(ran.json, "cases.0.time.rounds_us.7"));
  assert_contains(on_cpu(0, "export $(ls noisy/*.json | tail -n 1) --format junit").printed,
                  "<error type=\"noisy\"");
}

TEST(a_case_that_varies_gets_more_rounds) {
  write_suite("two.json", "10000,20000");
  const outcome ran = nightly(0, "TUNABLE_UNEVEN=20 TUNABLE_N=20000",
                              "two.json --history varied --rounds 2 -o result.json");
  assert_non_null(at(case_with(ran, "n=20000"), "time.rounds_us.3"));
}

TEST(a_lost_baseline_is_recalled_from_later_nights) {
  write_suite("one.json", "2000");
  nightly(0, "", "one.json --history lost");
  nightly(3, "TUNABLE_FACTOR=2500", "one.json --history lost");
  shell("truncate -s 100 $(ls lost/*.json | head -n 1)");
  assert_contains(nightly(3, SLOW, "one.json --history lost").printed, "as recorded at");
  nightly(0, "", "one.json --history lost");
}

TEST(a_job_is_known_by_its_suites_file_or_its_name) {
  write_suite("s.json", "1000,2000");
  nightly(0, "", "s.json --history jobs");
  nightly(0, "", "s.json --history jobs -a n=777");
  nightly(0, "", "s.json --history jobs --job other --axis=n=888");
  nightly(0, "", "s.json --history jobs --job other");
  nightly(0, "", "./s.json --history jobs");
  write_suite("s.json", "1000");
  write_suite("t.json", "1000");
  nightly(0, "", "t.json --history jobs");
  assert_contains(nightly(3, "", "./s.json --history jobs").printed, "1 vanished");
  nightly(3, "", "\"$PWD\"/s.json --history jobs");
  nightly(3, "", "t.json --history jobs --job other -o gone.json");
  assert_contains(on_cpu(0, "export gone.json --format junit").printed,
                  "<failure type=\"vanished\"");
  nightly(0, "", "t.json --history jobs");
  on_cpu(2, "accept jobs");
  on_cpu(2, "accept jobs --job none");
  on_cpu(0, "accept jobs --job other");
  nightly(0, "", "t.json --history jobs --job other");
}

TEST(accept_takes_every_shard_and_exports_show_the_failures) {
  write_suite("two.json", "10000,20000");
  nightly(0, "", "two.json --history shards");
  nightly(3, SLOW, "two.json --history shards --shard 1/2 -o 1.json");
  nightly(3, SLOW, "two.json --history shards --shard 2/2 -o 2.json");
  on_cpu(0, "merge 1.json 2.json -o both.json");
  assert_contains(on_cpu(0, "export both.json --format junit").printed, "failures=\"2\"");
  assert_string_equal(shell("warpmark accept shards | grep -c '^Accepted 1 case'").printed, "2\n");
  nightly(0, SLOW, "two.json --history shards");
}

TEST(a_branch_is_judged_without_touching_the_history) {
  write_suite("two.json", "10000,20000");
  nightly(2, "", "two.json --history main --no-store");
  nightly(0, SLOW, "two.json --history main --commit aaa");
  const char *const before = shell("ls -l main && cat main/*").printed;
  for (int i = 0; i < 3; i++)
    assert_contains(nightly(0, "", "two.json --history main --no-store -o fast.json").printed,
                    "2 faster");
  const outcome failed =
      nightly(1, "TUNABLE_WRONG=1", "two.json --history main --no-store --commit bbb");
  assert_contains(failed.printed, "warpmark bisect aaa bbb two.json --build make --plugin ");
  assert_contains(failed.printed, "tunable.so -f tunable -i host -a n=10000 --allow-cpu\n");
  assert_contains(on_cpu(0, "compare main fast.json --threshold 400").printed, "2 faster");
  /* A run of some of the cases does not lack the others. */
  on_cpu(0, "run two.json --plugin $BUILD/tests/tunable.so -i host -a n=10000 -o part.json");
  on_cpu(0, "compare main part.json --threshold 400");
  write_suite("two.json", "10000");
  on_cpu(0, "run two.json --plugin $BUILD/tests/tunable.so -i host -o part.json");
  assert_contains(on_cpu(3, "compare main part.json --threshold 400").printed, "1 vanished");
  assert_string_equal(shell("ls -l main && cat main/*").printed, before);
  assert_contains(judged(4, "main", night_of(0, 200)), "has no night on Card");
}

TEST(history_prints_the_bisect_command_of_a_step) {
  for (int number = 0; number < 8; number++)
    store("step", number, night_of(number, number < 4 ? 200 : 240));
  assert_contains(on_cpu(0, "history step").printed,
                  "warpmark bisect c3 c4 --build make --program build/warpmark -f a -i b -a n=1\n");
}

TEST(a_night_is_kept_when_its_reader_leaves) {
  write_suite("one.json", "2000");
  nightly(0, "", "one.json --history piped 2>&1 | true");
  assert_string_equal(shell("ls piped | sed 's/.*[.]//'").printed, "json\nmd\nxml\n");
}

TEST(no_command_writes_over_its_input) {
  store("kept", 0, night_of(0, 200));
  write_suite("suite.json", "9");
  shell("cp kept/0.json r.json && ln -s r.json link.json && cp $BUILD/tests/tunable.so p.so");
  write_npy("in.npy", "<u4", "(1,)", &(uint32_t){1}, sizeof(uint32_t));
  static const char FILES[] = "cksum r.json kept/0.json suite.json p.so in.npy";
  const char *const before = shell("%s", FILES).printed;
  static const char *const COMMANDS[] = {"export r.json --format csv -o ./r.json",
                                         "export r.json --format csv -o link.json",
                                         "report r.json -o r.json",
                                         "report kept/0.json --baseline r.json -o r.json",
                                         "report r.json --history kept -o kept/0.json",
                                         "compare kept/0.json r.json -o r.json",
                                         "compare kept r.json -o kept/0.json",
                                         "history kept -o kept/0.json",
                                         "run suite.json --plugin p.so -o suite.json",
                                         "check suite.json --plugin p.so -o p.so",
                                         "run -f scan --input in=in.npy -o in.npy",
                                         "nightly suite.json --history kept --junit suite.json"};
  for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
    assert_contains(on_cpu(2, "%s", COMMANDS[i]).printed, "would overwrite an input");
  assert_string_equal(shell("%s", FILES).printed, before);
  write_file("smoke", "");
  on_cpu(0, "run smoke -f scan -i reference -a n=9 -o smoke");
}

RUN_TESTS(T(uneven_rounds_are_slower_or_noisy_but_never_unchanged),
          T(an_uneven_first_night_hides_nothing_and_calm_nights_tighten_the_limit),
          T(accepting_an_uneven_night_leaves_a_tight_limit),
          T(three_agreeing_nights_start_a_new_cards_baseline),
          T(a_regressed_night_is_no_baseline_after_damage_or_a_wrong_clock),
          T(built_in_cpu_times_count_beside_a_gpu_only_by_name),
          T(a_noisy_case_is_measured_again_and_exits_4), T(a_case_that_varies_gets_more_rounds),
          T(a_lost_baseline_is_recalled_from_later_nights),
          T(a_job_is_known_by_its_suites_file_or_its_name),
          T(accept_takes_every_shard_and_exports_show_the_failures),
          T(a_branch_is_judged_without_touching_the_history),
          T(history_prints_the_bisect_command_of_a_step), T(a_night_is_kept_when_its_reader_leaves),
          T(no_command_writes_over_its_input))
