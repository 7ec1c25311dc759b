/* nightly, accept and history. */
#include "harness/history/against.h"
#include "tests/synthetic.h"

static const char ID[] = "a/b/n=1";

static cJSON *night_of(int number, double us) {
  cJSON *const result = new_result(number);
  add_timed(result, ID, us, 5, 0.001);
  return result;
}

/* Judges a made-up night by the folder, and then stores it there. */
static finding_kind next_night(const char *folder, int number, cJSON *result) {
  comparison compared;
  baselines known = {0};
  result_file run;
  wm_error error;
  const comparison_settings given = {0};
  shell("mkdir -p %s", folder);
  assert_true(comparison_open(&compared, &given, &error) &&
              history_open(&known.past, folder, &error));
  save(result, "tonight.json");
  assert_true(result_read(&run, "tonight.json", &error));
  finding found = judge_by_history(&known, &compared, &run.header.run, run.cases, 0);
  assert_true(result_save(&run, TEXT("%s/%d.json", folder, number), &error));
  finding_free(&found);
  result_close(&run);
  baselines_close(&known);
  comparison_close(&compared);
  return found.kind;
}

TEST(a_regression_never_becomes_the_baseline_by_itself) {
  assert_int_equal(next_night("step", 0, night_of(0, 200)), CASE_NEW);
  for (int i = 1; i < 20; i++)
    assert_int_equal(next_night("step", i, night_of(i, 210)), CASE_SLOWER);
  assert_int_equal(next_night("step", 20, night_of(20, 200)), CASE_SAME);
}

TEST(half_a_percent_a_night_is_caught_within_a_week) {
  for (int i = 0; i < 12; i++) {
    const finding_kind kind = next_night("drift", i, night_of(i, 200 * pow(1.005, i)));
    assert_true(i < 6 || kind == CASE_SLOWER);
  }
  assert_contains(on_cpu(0, "history drift").printed, "a drift since");
}

TEST(a_lasting_gain_is_kept_and_a_lucky_night_is_not) {
  static const struct {
    double us;
    finding_kind kind;
  } NIGHTS[] = {{200, CASE_NEW},    {150, CASE_FASTER}, {200, CASE_SAME}, {150, CASE_FASTER},
                {150, CASE_FASTER}, {150, CASE_FASTER}, {150, CASE_SAME}, {190, CASE_SLOWER}};
  for (int i = 0; i < (int)COUNT_OF(NIGHTS); i++)
    assert_int_equal(next_night("gain", i, night_of(i, NIGHTS[i].us)), NIGHTS[i].kind);
}

TEST(each_device_and_workload_has_its_own_baseline) {
  next_night("mixed", 0, night_of(0, 200));
  assert_int_equal(next_night("mixed", 1, with(night_of(1, 100), "run.cache", "\"warm\"")),
                   CASE_INCOMPARABLE);
  assert_int_equal(next_night("mixed", 2, with(night_of(2, 900), "run.device.name", "\"Other\"")),
                   CASE_NEW);
  assert_int_equal(next_night("mixed", 3, night_of(3, 200)), CASE_SAME);
  assert_int_equal(next_night("mixed", 4, with(night_of(4, 110), "run.cache", "\"warm\"")),
                   CASE_SLOWER);
  assert_int_equal(next_night("mixed", 5, with(night_of(5, 210), "run.device.uuid", "\"B\"")),
                   CASE_SAME);
}

TEST(history_finds_steps_and_episodes_but_not_spikes) {
  shell("mkdir year && echo '{\"schema\":1,' >year/damaged.json");
  for (int i = 0; i < 365; i++) {
    cJSON *const result = new_result(i);
    add_timed(result, "step/b/n=1", (i < 100 ? 200 : 206) * exp(0.003 * next_normal()), 3, 0.002);
    add_timed(result, "episode/b/n=1",
              (i < 200 || i > 203 ? 200 : 240) * exp(0.003 * next_normal()), 3, 0.002);
    add_timed(result, "spike/b/n=1", i == 50 ? 400 : 200, 3, 0.002);
    for (int k = 0; k < 20; k++)
      add_timed(result, TEXT("noisy/b/n=%d", k), 200 * exp(0.002 * k * next_normal()), 3, 0.002);
    save(result, TEXT("year/%x.json", (unsigned)wm_random(1, (uint64_t)i)));
  }
  const char *const text = on_cpu(0, "history year").printed;
  assert_contains(text, "Passed over year/damaged.json");
  assert_contains(text, "365 nights, 3 change points");
  assert_contains(text, "c99..c100");
  assert_contains(text, "c199..c200");
  assert_contains(text, "c203..c204");
  assert_contains(on_cpu(0, "history year -f step").printed, "1 change point\n");
  on_cpu(2, "history nowhere");
}

/* The factors are large and the thresholds wide, since other tests share the cores. */
static outcome nightly(int code, const char *settings, const char *arguments) {
  const outcome ran = shell("%s warpmark nightly --allow-cpu --plugin $BUILD/tests/tunable.so "
                            "-f tunable -i host --threshold 900 --rounds 3 %s",
                            settings, arguments);
  if (ran.code != code)
    fail_msg("exit code %d, expected %d\n%s", ran.code, code, ran.printed);
  return ran;
}

#define SLOW "TUNABLE_FACTOR=100 TUNABLE_N=20000"

TEST(a_night_fails_until_it_is_accepted) {
  const char *const job =
      "--history nights -a n=10000,20000 --junit j.xml --markdown s.md -o result.json";
  assert_contains(nightly(0, "", job).printed, "first night");
  on_cpu(2, "accept nights");
  for (int i = 0; i < 2; i++) {
    const outcome ran = nightly(3, SLOW, job);
    assert_contains(ran.printed, "warpmark accept nights/");
    assert_null(at(case_with(ran, "n=10000"), "time.rounds_us.3"));
    assert_non_null(at(case_with(ran, "n=20000"), "time.rounds_us.5"));
  }
  assert_contains(read_file("j.xml", NULL), "<failure type=\"slower\"");
  assert_contains(read_file("s.md", NULL), "| slower | tunable/host/n=20000 |");
  assert_contains(on_cpu(0, "accept nights").printed, "Accepted 1 case ");
  assert_contains(nightly(0, SLOW, job).printed, "2 unchanged");
  nightly(1, SLOW " TUNABLE_WRONG=1", job);
  nightly(3, SLOW " TUNABLE_SKIP=1", job);
  on_cpu(0, "accept nights");
  nightly(0, SLOW " TUNABLE_SKIP=1", job);
}

TEST(a_suspect_that_does_not_repeat_is_cleared) {
  nightly(0, "", "--history passing -a n=20000");
  assert_contains(nightly(0, SLOW " TUNABLE_ROUNDS=3", "--history passing -a n=20000").printed,
                  "1 cleared");
}

TEST(a_case_that_leaves_the_suite_fails_but_not_one_in_another_shard) {
  write_file("suite.json",
             "{\"sweeps\":[{\"family\":\"tunable\",\"axes\":{\"n\":\"10000,20000\"}}]}");
  nightly(0, "", "suite.json --history shrinking");
  nightly(0, "", "suite.json --history shrinking --shard 1/2");
  nightly(0, "", "suite.json --history shrinking -a n=10000");
  write_file("suite.json", "{\"sweeps\":[{\"family\":\"tunable\",\"axes\":{\"n\":10000}}]}");
  assert_contains(nightly(3, "", "suite.json --history shrinking").printed,
                  "vanished  tunable/host/n=20000");
  on_cpu(0, "accept shrinking");
  nightly(0, "", "suite.json --history shrinking");
}

TEST(two_jobs_share_a_folder_that_holds_a_damaged_file) {
  shell("mkdir both && echo nonsense >both/bad.json");
  const outcome ran = nightly(
      0, "",
      "--history both -a n=10000 & warpmark nightly smoke --allow-cpu "
      "-f scan -i reference -a n=9 --history both && wait $! && ls both | grep -c '^2.*json$'");
  assert_contains(ran.printed, "Passed over both/bad.json");
  assert_contains(ran.printed, "\n2\n");
}

TEST(nightly_needs_a_gpu_a_history_and_no_profiler) {
  assert_contains(on_cpu(4, "nightly --history none").printed, "a GPU is required");
  assert_contains(on_cpu(4, "nightly --history none --allow-cpu").printed,
                  "every case was skipped");
  assert_contains(on_cpu(2, "nightly").printed, "--history DIR");
  assert_contains(nightly(2, "NSYS_PROFILING_SESSION_ID=1", "--history none").printed,
                  "Nsight Systems");
  assert_string_equal(shell("ls none").printed, "");
}

TEST(a_throttled_card_is_measured_again_and_marked) {
  need_gpu();
  shell("mkdir hot && cp $BUILD/tests/mock_nvml.so hot/libnvidia-ml.so.1");
  static const char RUN[] = "LD_LIBRARY_PATH=hot:$LD_LIBRARY_PATH warpmark run -f scan -i tuned -a "
                            "type=u32 -a n=9 -o result.json";
  const outcome cooled = shell("HOT_READS=2 %s", RUN), hot = shell("HOT_READS=1000 %s", RUN);
  assert_near(number_at(cooled.json, "cases.0.time.card.0.retakes"), 1, 0);
  assert_near(number_at(cooled.json, "cases.0.time.card.0.sm_mhz"), 1001, 0);
  assert_null(at(cooled.json, "cases.0.time.card.0.disturbed"));
  assert_string_equal(text_at(hot.json, "cases.0.time.card.0.disturbed"), "heat");
  assert_true(number_at(hot.json, "cases.0.time.median_us") > 0);
}

RUN_TESTS(T(a_regression_never_becomes_the_baseline_by_itself),
          T(half_a_percent_a_night_is_caught_within_a_week),
          T(a_lasting_gain_is_kept_and_a_lucky_night_is_not),
          T(each_device_and_workload_has_its_own_baseline),
          T(history_finds_steps_and_episodes_but_not_spikes), T(a_night_fails_until_it_is_accepted),
          T(a_suspect_that_does_not_repeat_is_cleared),
          T(a_case_that_leaves_the_suite_fails_but_not_one_in_another_shard),
          T(two_jobs_share_a_folder_that_holds_a_damaged_file),
          T(nightly_needs_a_gpu_a_history_and_no_profiler),
          T(a_throttled_card_is_measured_again_and_marked))
