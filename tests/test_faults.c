/* Plug-ins, planted faults on the host, and runs that are interrupted or cannot write. */
#include <signal.h>

#include "tests/common.h"

#define FAULTS "--plugin \"$BUILD/tests/host_faults.so\" -f scan -a type=u32"

TEST(each_planted_fault_is_caught_for_its_own_reason) {
  const outcome ran = on_cpu(1, "run " FAULTS " -a n=1000 -i %s -o result.json", PLANTED_NAMES);
  assert_planted_faults_caught(ran);
  const cJSON *const wrong = case_with(ran, "/wrong_from_100/");
  assert_near(number_at(wrong, "failure.index"), 99, 0);
  assert_near(number_at(wrong, "failure.value"), number_at(wrong, "failure.expected") + 1, 0);
  const outcome again = shell("%s -o result.json", json_text(wrong, "reproduce"));
  assert_int_equal(again.code, 1);
  assert_int_equal(cJSON_GetArraySize(at(again.json, "cases")), 1);
  assert_contains(again.printed, "; 1 wrong");
}

TEST(a_crash_or_hang_costs_that_case_alone) {
  const outcome ran = on_cpu(
      1, "run " FAULTS
         " -a n=1000 -i aborts,exits,hangs,errs,right --timeout 1 --rounds 2 -o result.json");
  assert_case(ran, "aborts", "crash", "signal 6");
  assert_case(ran, "exits", "crash", "exited with code 0");
  assert_case(ran, "hangs", "timeout", "no progress for 1 s in stage warm-up");
  assert_case(ran, "errs", "fail", "returned error 42");
  assert_case(ran, "right", "pass", "");
  assert_contains(json_text(case_with(ran, "/aborts/"), "reproduce"), " -a n=40 ");
  assert_true(cJSON_IsTrue(at(ran.json, "run.complete")));
}

TEST(a_case_over_its_budget_is_skipped) {
  write_file("tight.json", "{\"budget_s\": 0.05, \"sweeps\": [{\"family\": \"scan\"}]}");
  assert_case(on_cpu(0, "run tight.json " FAULTS " -i slow -o result.json"), "slow", "skip",
              "over budget");
}

/* The first case passes and the second hangs. The signal comes once the file shows the first. */
TEST(a_signal_leaves_a_valid_file_and_no_worker) {
  static const int SIGNALS[] = {SIGINT, SIGTERM, SIGKILL};
  for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
    const outcome ran =
        shell("env --default-signal warpmark run " FAULTS
              " -a n=10 -i reference,hangs -o result.json & driver=$!\n"
              "for i in $(seq 200); do grep -qs '\"pass\"' result.json && break; sleep 0.05; done\n"
              "worker=$(grep -ls \"^PPid:.$driver$\" /proc/[0-9]*/status); test -n \"$worker\" || "
              "exit 7\n"
              "kill -%d $driver; wait $driver; code=$?\n"
              "for i in $(seq 100); do grep -qs '^State:.[RSD]' $worker || exit $code; sleep 0.05; "
              "done; exit 8",
              SIGNALS[i]);
    assert_int_equal(ran.code, 128 + SIGNALS[i]);
    assert_true(cJSON_IsFalse(at(ran.json, "run.complete")));
    assert_int_equal(cJSON_GetArraySize(at(ran.json, "cases")), 1);
    assert_case(ran, "reference", "pass", "");
  }
}

TEST(an_unwritable_path_is_refused_before_any_work) {
  static const char *const PATHS[] = {"-o missing/result.json", "-o .", "--dump /dev/null/x"};
  for (size_t i = 0; i < COUNT_OF(PATHS); i++)
    assert_contains(on_cpu(4, "check " FAULTS " -i hangs %s", PATHS[i]).printed, "cannot write");
}

TEST(a_full_disk_exits_4_and_leaves_the_last_good_file) {
  const outcome ran =
      shell("ulimit -f 8; warpmark run " FAULTS " -i right -a n=1..200:+1 -o result.json");
  assert_int_equal(ran.code, 4);
  assert_contains(ran.printed, "cannot write");
  assert_true(cJSON_IsFalse(at(ran.json, "run.complete")));
  assert_int_not_equal(shell("ls *.tmp").code, 0);
  assert_contains(on_cpu(4, "run " FAULTS " -i right -a n=1 -o /dev/full").printed,
                  "No space left");
}

TEST(an_unusable_plug_in_exits_2_and_says_why) {
  static const char *const PLUGINS[][2] = {
      {"version", "wrong version: it is written for plug-in version 2"},
      {"symbol", "missing symbol"},
      {"duplicate", "duplicate name: scan/Tuned"},
      {"family", "unknown family 'sacn'"},
      {"name", "'../up' must be"},
      {"unsized", "set .size = sizeof(wm_impl_spec)"},
      {"takes", "takes: axis type: unknown value 'u31'"},
      {"absent", "malformed-absent.so"}};
  for (size_t i = 0; i < COUNT_OF(PLUGINS); i++)
    assert_contains(
        on_cpu(2, "run --plugin \"$BUILD/tests/malformed-%s.so\"", PLUGINS[i][0]).printed,
        PLUGINS[i][1]);
  assert_contains(
      on_cpu(2, "list --plugin \"$BUILD/tests/stencil.so\" --plugin \"$BUILD/tests/stencil.so\"")
          .printed,
      "the family 'stencil' exists already");
}

TEST(the_example_family_is_checked_and_timed) {
  const outcome checked =
      on_cpu(0, "check --plugin \"$BUILD/tests/stencil.so\" -f stencil -o result.json");
  assert_true(count_cases(checked, "stencil/loop/", "pass") > 40);
  assert_true(number_at(case_with(checked, "loop/radius=2,offset=1,n=10007"), "check.worst_error") >
              0);
  assert_contains(on_cpu(0, "run --plugin \"$BUILD/tests/stencil.so\" -f stencil -a radius=4 -a "
                            "n=2^12 -o result.json")
                      .printed,
                  "peer\n");
}

RUN_TESTS(T(each_planted_fault_is_caught_for_its_own_reason),
          T(a_crash_or_hang_costs_that_case_alone), T(a_case_over_its_budget_is_skipped),
          T(a_signal_leaves_a_valid_file_and_no_worker),
          T(an_unwritable_path_is_refused_before_any_work),
          T(a_full_disk_exits_4_and_leaves_the_last_good_file),
          T(an_unusable_plug_in_exits_2_and_says_why), T(the_example_family_is_checked_and_timed))
