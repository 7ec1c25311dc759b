/* The verifier's general mechanisms, on the CPU: fences, guards, repeats, isolation and time-outs.
 */
#include "harness/export/table.h"
#include "harness/run/sanitize.h"
#include "harness/worker/warnings.h"
#include "tests/common.h"

#define PLUGIN "\"$BUILD\"/tests/host_hazards.so"
#define DOUBLE "--plugin " PLUGIN " -f double -o result.json"

TEST(a_stray_read_faults_in_check) {
  const outcome ran = on_cpu(1, "check " DOUBLE " -a n=1001 -a offset=0 -i reads_past_end,"
                                "reads_before_start,reads_past_workspace,right");
  assert_case(ran, "reads_past_end", "crash", "a read or write past the end of a buffer: in[1004]");
  assert_case(ran, "reads_before_start", "crash", "before the start of a buffer: in[-1]");
  assert_case(ran, "reads_past_workspace", "crash", "workspace[256]");
  assert_true(cJSON_IsTrue(at(case_with(ran, "/right/"), "check.fenced")));
}

TEST(fenced_buffers_keep_their_alignment) {
  on_cpu(0, "check " DOUBLE " -i reads_whole_vectors -a n=0..9:+1 -a offset=0..4:+1");
}

TEST(guards_read_as_nan_and_as_a_huge_number_in_run_too) {
  const outcome ran =
      on_cpu(1, "run " DOUBLE " -a n=9 -i masks_by_multiplying,takes_maximum_too_far");
  assert_case(ran, "masks_by_multiplying", "fail", "nan");
  assert_case(ran, "takes_maximum_too_far", "fail", "on fresh inputs");
}

TEST(any_one_wrong_call_fails) {
  static const char *const USES[][2] = {
      {"run", "2"}, {"run", "4"}, {"check", "4"}, {"check --repeat 300", "299"}};
  for (size_t i = 0; i < COUNT_OF(USES); i++) {
    const outcome ran =
        shell("HAZARDS_CALL=%s warpmark %s " DOUBLE " -i glitches -a n=1", USES[i][1], USES[i][0]);
    assert_case(ran, "glitches", "fail", "in a repeated call");
  }
}

TEST(a_plug_ins_float_modes_do_not_reach_the_reference) {
  on_cpu(0, "check " DOUBLE " -i rounds_upward,reference -a n=1,2");
  need_program("cc");
  write_file("fast.c", "void wm_plugin_register(void *registry) {}\n");
  /* Newer compilers add this object to programs only. */
  assert_int_equal(
      shell("cc -shared -fPIC fast.c \"$(cc -print-file-name=crtfastmath.o)\" -o fast.so").code, 0);
  on_cpu(0, "check " DOUBLE " --plugin fast.so -i right -a n=1");
}

TEST(the_warm_up_outlasts_a_slow_start) {
  double times_us[MAX_WARM_UP_CALLS];
  for (size_t i = 0; i < MAX_WARM_UP_CALLS; i++)
    times_us[i] = i < 30 ? 112 : 10;
  assert_false(is_warm(times_us, 20, 0.005));
  assert_false(is_warm(times_us, 34, 0.008));
  assert_true(is_warm(times_us, 38, 0.009));
  assert_true(is_warm(times_us, 34, 0.1));
  assert_true(is_warm(times_us, 1, 0.02));
}

TEST(a_mark_is_shown_beside_its_time_once) {
  case_key key = key_from_id("double/right/n=1");
  result_case row = new_case(&key);
  key_free(&key);
  result_header header = blank_header();
  set_text(&header.run.device.name, "card");
  row.status = STATUS_PASS;
  add_round(&row, (const double[]){5}, 1);
  add_time_warning(&row, "drifts: first");
  add_time_warning(&row, "drifts: second");
  result_file result;
  wm_error error;
  assert_true(result_build(&result, &header, &row, 1, &error));
  FILE *const out = must(fopen("table", "w"));
  print_table(out, &result);
  print_summary(out, &result);
  fclose(out);
  const char *const table = read_file("table", NULL);
  assert_contains(table, "-  drifts\n");
  assert_contains(table, "double/right/n=1 is marked drifts: first.");
  assert_null(strstr(table, "second"));
  result_close(&result);
  header_free(&header);
  case_free(&row);
}

static const char *warnings_for(const double *samples_us, const double *later_us, double host_us) {
  result_case result = blank_case();
  add_round(&result, samples_us, 9);
  result.time.method = METHOD_GATED;
  result.time.enqueue_us = host_us;
  warn_of_drift(&result, samples_us, 9);
  warn_of_later_calls(&result, later_us, 3);
  warn_of_host_cost(&result);
  phrases all = {0};
  for (size_t i = 0; i < result.time.warnings.count; i++)
    add_phrase(&all, "%s", result.time.warnings.items[i]);
  case_free(&result);
  return kept(end_phrases(&all, ""));
}

TEST(each_warning_has_its_own_cause) {
  static const double CALM[] = {100, 101, 300, 100, 102, 99, 100, 101, 100};
  static const double FALLING[] = {130, 125, 120, 110, 100, 95, 90, 85, 80};
  assert_string_equal(warnings_for(CALM, CALM, 90), "");
  assert_string_equal(warnings_for(FALLING, CALM, 90),
                      "drifts: the samples went from 125 µs to 85.0 µs");
  assert_string_equal(warnings_for(CALM, FALLING, 90), "unsteady: later calls took 125 µs");
  assert_contains(warnings_for(CALM, CALM, 2000), "host-bound: the host spends 2.00 ms");
}

TEST(only_the_implementations_own_time_counts_as_a_time_out) {
  assert_int_equal(shell("HAZARDS_SLOW=1 warpmark run " DOUBLE " -i right -a n=1 --timeout 2").code,
                   0);
  /* The worker stops itself. It waits alone, and then with its driver. */
  const outcome ran =
      shell("warpmark run " DOUBLE " -i is_suspended -a n=1 --timeout 2 & driver=$!\n"
            "for i in $(seq 400); do\n"
            "  worker=$(grep -ls \"^PPid:.$driver$\" /proc/[0-9]*/status | cut -d/ -f3)\n"
            "  grep -qs '^State:.T' \"/proc/$worker/status\" && break; sleep 0.05\n"
            "done\n"
            "sleep 2.2; kill -STOP $driver; sleep 2.2; kill -CONT $driver; sleep 0.15\n"
            "kill -CONT $worker; wait $driver");
  assert_int_equal(ran.code, 0);
  assert_case(ran, "is_suspended", "pass", "");
}

TEST(a_worker_killed_for_memory_exits_4) {
  const outcome ran = on_cpu(4, "run " DOUBLE " -i right,is_killed -a n=1");
  assert_contains(ran.printed, "double/is_killed/n=1: the worker was killed");
  assert_int_equal(cJSON_GetArraySize(at(ran.json, "cases")), 1);
  assert_true(cJSON_IsFalse(at(ran.json, "run.complete")));
}

TEST(a_file_that_changes_during_a_run_exits_2) {
  outcome ran = shell("cp " PLUGIN " copy.so && HAZARDS_FILE=copy.so warpmark"
                      " run --plugin copy.so -f double -i changes_file -a n=1 -o result.json");
  assert_int_equal(ran.code, 2);
  assert_contains(ran.printed, "copy.so changed during the run");
  assert_int_equal(cJSON_GetArraySize(at(ran.json, "cases")), 0);

  write_file("t.dat", "2\n1 1 1\n2 1 0\n");
  ran = shell("warpmark run --input t.dat -i reference --rounds 100 -o result.json & driver=$!\n"
              "for i in $(seq 400); do test -e result.json && break; sleep 0.01; done\n"
              "echo '3 1 0' >>t.dat; wait $driver");
  assert_int_equal(ran.code, 2);
  assert_contains(ran.printed, "t.dat changed during the run");
}

TEST(several_jobs_give_the_result_of_one) {
  static const char COMMAND[] = "check " DOUBLE " -i right,reads_before_start -a n=0..20:+1 --jobs";
  const outcome alone = on_cpu(1, "%s 1", COMMAND);
  const outcome together = on_cpu(1, "%s 4", COMMAND);
  assert_int_equal(count_cases(together, "/right/", "pass"), 42);
  assert_true(cJSON_Compare(at(alone.json, "cases"), at(together.json, "cases"), true));
  assert_contains(together.printed, "No case went past 2^31");
}

TEST(a_sanitizers_finding_is_told_from_its_frame) {
  assert_null(first_finding("========= COMPUTE-SANITIZER\n========= ERROR SUMMARY: 0 errors\n"));
  assert_string_equal(kept(first_finding("========= COMPUTE-SANITIZER\n"
                                         "========= Invalid __global__ read of size 4 bytes\n"
                                         "=========     at copy+0x10 in copy.cu:7\n"
                                         "=========     Saved host backtrace up to driver\n")),
                      "Invalid __global__ read of size 4 bytes at copy+0x10 in copy.cu:7");
}

RUN_TESTS(T(a_stray_read_faults_in_check), T(fenced_buffers_keep_their_alignment),
          T(guards_read_as_nan_and_as_a_huge_number_in_run_too), T(any_one_wrong_call_fails),
          T(a_plug_ins_float_modes_do_not_reach_the_reference),
          T(the_warm_up_outlasts_a_slow_start), T(a_mark_is_shown_beside_its_time_once),
          T(each_warning_has_its_own_cause),
          T(only_the_implementations_own_time_counts_as_a_time_out),
          T(a_worker_killed_for_memory_exits_4), T(a_file_that_changes_during_a_run_exits_2),
          T(several_jobs_give_the_result_of_one), T(a_sanitizers_finding_is_told_from_its_frame))
