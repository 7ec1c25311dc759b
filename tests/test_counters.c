/* Hardware counters. Without a GPU, CPU cases are given launches, and a script stands in for ncu.
 * test_idle_card.c has the real one. */
#include <unistd.h>

#include "harness/export/counters.h"
#include "harness/results/launches.h"
#include "harness/run/counters.h"
#include "harness/run/ncu.h"
#include "tests/synthetic.h"

/* ---- A report, laid out as Nsight Compute 2025.3 prints one ---- */

#define OF_PEAK "_throughput.avg.pct_of_peak_sustained_elapsed\","
#define STALL(name) ",\"smsp__average_warps_issue_stalled_" name "_per_issue_active.ratio\""
#define STALL_COLUMNS STALL("barrier") STALL("long_scoreboard") STALL("selected")

static const char HEADING[] =
    "\"ID\",\"Process ID\","
    "\"thread Domain:Push/Pop_Range:PL_Type:PL_Value:CLR_Type:Color:Msg_Type:Msg\","
    "\"Id:Domain:Start/Stop_Range:PL_Type:PL_Value:CLR_Type:Color:Msg_Type:Msg\","
    "\"Kernel Name\",\"dram__bytes.sum.peak_sustained\",\"dram__bytes.sum\",\"gpu__dram" OF_PEAK
    "\"l1tex_" OF_PEAK "\"lts__t_sector_hit_rate.pct\",\"lts_" OF_PEAK "\"sm_" OF_PEAK
    "\"sm__warps_active.avg.pct_of_peak_sustained_active\","
    "\"smsp__average_warp_latency_per_inst_issued.ratio\"" STALL_COLUMNS "\n";
static const char UNITS[] =
    "\"\",\"\",\"\",\"\",\"\",\"\",\"byte\",\"%\",\"%\",\"%\",\"%\",\"%\",\"%\","
    "\"cycle\",\"inst\",\"inst\",\"inst\"\n";

/* In the order of the heading, from the DRAM bytes on. */
static const char MEMORY_BOUND[] = "12000 88.5 20 33.3 56 30 76.4 40 4 30 1";
static const char COMPUTE_BOUND[] = "4000 2 60 104.2 9 91 50 2 0.5 0.25 1";
static const char NOT_MEASURED[] = "n/a n/a n/a n/a n/a n/a n/a n/a n/a n/a n/a";

static const char *launch_line(const char *id, const char *kernel, const char *figures) {
  char *line = TEXT("\"0\",\"77\",\"77  \"\"<default domain>:%s:none:none:none:none:none:none\"\"  "
                    "\"\"<default domain>:sample:none:none:none:none:none:none\"\" \",\"\",\"%s\","
                    "\"80\"",
                    id, kernel);
  for (char *rest = TEXT("%s", figures); rest;)
    line = TEXT("%s,\"%s\"", line, strsep(&rest, " "));
  return TEXT("%s\n", line);
}

/* The two launches that run_cases gives every case. */
static const char *usual_lines(const char *impl, int n) {
  const char *const id = TEXT("scan/%s/type=u32,n=%d", impl, n);
  return TEXT("%s%s", launch_line(id, "load", MEMORY_BOUND), launch_line(id, "add", COMPUTE_BOUND));
}

static void stand_in_for_ncu(const char *lines) {
  shell("rm -f starts && mkdir -p bin && cp \"$SOURCE/tests/stand-in-ncu.sh\" bin/ncu");
  setenv("PATH", TEXT("%s/bin:%s", (char *)kept(get_current_dir_name()), getenv("PATH")), 1);
  unsetenv("NCU_LOG");
  unsetenv("NCU_REFUSE");
  write_file("report.csv", TEXT("==WARNING== A note\n%s%s%s", HEADING, UNITS, lines));
}

static int count_starts(void) { return (int)strtol(shell("wc -l <starts").printed, NULL, 10); }

/* ---- A run whose cases look like a GPU's ---- */

static void give_launches(result_case *result) {
  static const char *const NAMES[] = {"load<unsigned int, 4>", "add"};
  result->host = false;
  for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
    result_launch *const launch = add_launch(result);
    set_text(&launch->name, NAMES[i]);
    launch->gpu_us = i ? 5 : 10;
    launch->occupancy = 1;
  }
}

static session *run_cases(const char *impls, const char *sizes) {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  static char program[] = "warpmark";
  static char *const COMMAND_LINE[] = {program, NULL};
  const char **const words = ARRAY(const char *, 5);
  words[0] = TEXT("%s/tests/replayed.so", getenv("BUILD"));
  words[1] = "scan";
  words[2] = impls;
  words[3] = TEXT("n=%s", sizes);
  words[4] = "type=u32";
  static const char *const WORKER[] = {"warpmark", "worker", NULL};
  const run_settings settings = {.command_line = COMMAND_LINE,
                                 .worker = {.command = WORKER, .plugins = {words, 1}, .seed = 1},
                                 .timeout_s = 60};
  const plan_request wanted = {.suite = "smoke",
                               .families = {words + 1, 1},
                               .impls = {words + 2, 1},
                               .axes = {words + 3, 2}};
  session *const work = ARRAY(session, 1);
  wm_error error;
  assert_int_equal(session_plan(work, &settings, &wanted, &error), EXIT_OK);
  assert_int_equal(session_begin(work, NULL, false, &error), EXIT_OK);
  session_run_rounds(work, NULL);
  for (size_t i = 0; i < work->log.count; i++)
    give_launches(&work->log.cases[i]);
  return work;
}

/* Whatever has happened to the counters, the run and its cases must be unharmed. */
static void end_run(session *work) {
  assert_true(session_finish(work));
  for (size_t i = 0; i < work->log.count; i++)
    assert_int_equal(work->log.cases[i].status, STATUS_PASS);
  wm_error error;
  session_close(work, EXIT_OK, &error);
}

static const char *printed_counters(const session *work) {
  result_file result;
  wm_error error;
  assert_true(journal_result(&work->log, &result, &error));
  FILE *const out = must(fopen("printed", "w"));
  print_counters(out, &result);
  fclose(out);
  result_close(&result);
  return read_file("printed", NULL);
}

static void assert_counted(const result_case *result) {
  assert_string_equal(result->counter_error, "");
  assert_near(dram_bytes_of(result), 16000, 0);
}

static void assert_not_counted(const result_case *result, const char *why) {
  assert_contains(result->counter_error, why);
  assert_null(longest_counted_launch(result));
}

/* ---- The pass ---- */

TEST(each_launch_gets_its_own_counters) {
  stand_in_for_ncu(TEXT("%s%s", usual_lines("first", 100), usual_lines("first", 1000)));
  session *const work = run_cases("first", "100,1000");
  session_count(work, COUNT_ALL);
  assert_counted(&work->log.cases[0]);
  const result_launch *const launches = work->log.cases[1].launches;
  assert_near(launches[0].counters.achieved_occupancy, 0.764, 1e-12);
  assert_near(launches[0].counters.l2_hit_rate, 0.333, 1e-12);
  assert_string_equal(launches[0].counters.busiest_unit, "DRAM");
  assert_string_equal(launches[0].counters.stall_reason, "long_scoreboard");
  assert_near(launches[0].counters.stall_share, 0.75, 0);
  assert_near(launches[1].counters.l2_hit_rate, 1, 0);
  assert_string_equal(launches[1].counters.busiest_unit, "SM");
  assert_near(launches[1].counters.busiest_share, 0.91, 1e-12);
  assert_string_equal(launches[1].counters.stall_reason, "barrier");

  const char *const printed = printed_counters(work);
  assert_contains(printed, "n=1000: 16.0 kB through DRAM, 2.00 times the least");
  assert_contains(printed, "76% of 100%");
  assert_contains(printed, "long_scoreboard 75%");
  assert_int_equal(count_starts(), 1);
  assert_contains(read_file("starts", NULL), " --clock-control=none ");
  end_run(work);
}

TEST(a_figure_that_the_card_lacks_is_left_out) {
  const char *const id = "scan/first/type=u32,n=100";
  stand_in_for_ncu(
      TEXT("%s%s", launch_line(id, "load", NOT_MEASURED), launch_line(id, "add", COMPUTE_BOUND)));
  session *const work = run_cases("first", "100");
  session_count(work, COUNT_ALL);
  const result_case *const result = work->log.cases;
  assert_true(isnan(dram_bytes_of(result)) && isnan(result->launches[0].counters.l2_hit_rate));
  assert_string_equal(result->launches[0].counters.busiest_unit, "");
  assert_string_equal(result->launches[1].counters.busiest_unit, "SM");
  assert_null(strstr(printed_counters(work), "nan"));
  end_run(work);
}

TEST(a_quote_in_a_range_does_not_shift_the_columns) {
  stand_in_for_ncu(launch_line("a\"b, c", "load", MEMORY_BOUND));
  shell("cp report.csv report.ncu-rep");
  counted_launches report;
  wm_error error;
  assert_true(ncu_read_report("ncu", ".", &report, &error));
  assert_int_equal(report.count, 1);
  assert_true(is_in_range(report.items, "a\"b, c") && !is_in_range(report.items, "a\"b"));
  assert_near(report.items[0].counters.dram_bytes, 12000, 0);
  counted_launches_free(&report);
}

TEST(other_launches_than_the_timed_ones_are_refused) {
  const char *const id = "scan/first/type=u32,n=1";
  stand_in_for_ncu(TEXT("%s%s%s%s%s", launch_line(id, "add", MEMORY_BOUND),
                        launch_line(id, "load", MEMORY_BOUND), usual_lines("first", 10),
                        usual_lines("first", 10), usual_lines("first", 100)));
  session *const work = run_cases("first", "1,10,100,1000");
  session_count(work, COUNT_ALL);
  assert_not_counted(&work->log.cases[0], "launch 1 was load<unsigned int, 4> when it was timed");
  assert_not_counted(&work->log.cases[1], "number 2 when it is timed, and 4 under ncu");
  assert_counted(&work->log.cases[2]);
  assert_not_counted(&work->log.cases[3], "and 0 under ncu");
  end_run(work);
}

TEST(a_case_that_goes_wrong_under_ncu_costs_only_its_own_counters) {
  stand_in_for_ncu(TEXT("%s%s%s", usual_lines("first", 100), usual_lines("wrong", 100),
                        usual_lines("last", 100)));
  session *const work = run_cases("first,wrong,crashes,last", "100");
  session_count(work, COUNT_ALL);
  assert_counted(&work->log.cases[0]);
  assert_not_counted(&work->log.cases[1], "under ncu: nothing was written");
  assert_not_counted(&work->log.cases[2], "under ncu: the worker exited with code 134");
  assert_counted(&work->log.cases[3]);
  end_run(work);
}

TEST(a_hung_worker_is_killed_and_the_cases_in_its_lost_report_run_again) {
  stand_in_for_ncu(TEXT("%s%s", usual_lines("first", 100), usual_lines("last", 100)));
  session *const work = run_cases("first,hangs,last", "100");
  work->settings.timeout_s = 3;
  session_count(work, COUNT_ALL);
  assert_counted(&work->log.cases[0]);
  assert_not_counted(&work->log.cases[1], "did not finish in 3 s");
  assert_counted(&work->log.cases[2]);
  /* A dead process that nobody has waited for has no command line. */
  assert_int_equal(shell("test -s hung.pid && ! grep -q worker /proc/$(cat hung.pid)/cmdline").code,
                   0);
  end_run(work);
}

TEST(without_permission_every_case_says_what_to_do) {
  stand_in_for_ncu("");
  setenv("NCU_LOG", "==ERROR== ERR_NVGPUCTRPERM - The user does not have permission", 1);
  session *const work = run_cases("first", "1,10,100");
  session_count(work, COUNT_ALL);
  for (size_t i = 0; i < work->log.count; i++)
    assert_not_counted(&work->log.cases[i], "NVreg_RestrictProfilingToAdminUsers=0");
  assert_contains(printed_counters(work), "n=1 and 2 more: this user may not read");
  assert_int_equal(count_starts(), 1);
  end_run(work);
}

TEST(an_ncu_that_keeps_failing_is_given_up) {
  stand_in_for_ncu("");
  setenv("NCU_LOG", "==ERROR== A driver resource was unavailable.", 1);
  session *work = run_cases("first", "1..6:+1");
  session_count(work, COUNT_ALL);
  assert_not_counted(&work->log.cases[0], "ncu says: A driver resource was unavailable.");
  assert_not_counted(&work->log.cases[5], "it was not tried");
  assert_int_equal(count_starts(), 3);
  end_run(work);

  stand_in_for_ncu("");
  setenv("NCU_REFUSE", "1", 1);
  work = run_cases("first", "1,2");
  session_count(work, COUNT_ALL);
  assert_not_counted(&work->log.cases[1], "under ncu: cannot start a worker");
  assert_int_equal(count_starts(), 1);
  end_run(work);
}

TEST(a_missing_ncu_is_named) {
  stand_in_for_ncu("");
  write_file("bin/ncu", "#!/bin/sh\nexit 1\n");
  wm_error error;
  char *const installed = find_ncu(&error);
  if (installed) {
    free(installed);
    skip();
  }
  session *const work = run_cases("first", "100");
  session_count(work, COUNT_ALL);
  assert_not_counted(work->log.cases, "Install Nsight Compute");
  end_run(work);
}

TEST(cases_that_cannot_be_counted_start_no_worker) {
  stand_in_for_ncu("");
  session *const work = run_cases("first", "1,2,3");
  work->log.cases[0].host = true;
  work->log.cases[1].has_trace = false;
  work->log.cases[2].launches[1].launches = 5000;
  session_count(work, COUNT_ALL);
  assert_string_equal(work->log.cases[0].counter_error, "");
  assert_not_counted(&work->log.cases[1], "were not recorded");
  assert_not_counted(&work->log.cases[2], "more than 128 launches");
  assert_null(read_file("starts", NULL));
  end_run(work);
}

TEST(the_quick_pass_takes_one_large_featured_case) {
  stand_in_for_ncu(TEXT("%s%s%s%s", usual_lines("first", 10), usual_lines("first", 100),
                        usual_lines("last", 100), usual_lines("first", 1000)));
  session *const work = run_cases("first,last", "10,100,1000");
  work->log.cases[4].work.bytes = 1 << 30;
  session_count(work, COUNT_QUICK);
  for (size_t i = 0; i < work->log.count; i++) {
    const result_case *const result = &work->log.cases[i];
    assert_string_equal(result->counter_error, "");
    assert_int_equal(longest_counted_launch(result) != NULL,
                     strcmp(result->id, "scan/first/type=u32,n=100") == 0);
  }
  end_run(work);
}

TEST(a_run_without_a_gpu_passes_and_has_no_counters) {
  stand_in_for_ncu("");
  const outcome ran = on_cpu(0, "run smoke -f scan -a n=100 --counters -o result.json");
  assert_null(at(case_with(ran, "/reference/"), "counter_error"));
  assert_contains(ran.printed, "No GPU code ran.");
  assert_null(read_file("starts", NULL));
}

/* ---- What reads them ---- */

static void save_counted(const char *path, int night, double us, const char *counters) {
  cJSON *const result = new_result(night);
  add_timed(result, "scan/tuned/type=u32,n=1000", us, 5, 0);
  save(counters ? with(result, "cases.0.kernels.0.counters", counters) : result, path);
}

static const char STREAMING[] =
    "{\"achieved_occupancy\":0.9,\"dram_bytes\":2e8,\"l2_hit_rate\":0.5,"
    "\"busiest_unit\":\"DRAM\",\"stall_reason\":\"long_scoreboard\"}";

TEST(compare_names_the_counters_that_moved) {
  save_counted("old.json", 0, 200, STREAMING);
  save_counted("plain.json", 0, 200, NULL);
  save_counted("new.json", 1, 300,
               "{\"achieved_occupancy\":0.88,\"dram_bytes\":3e8,\"l2_hit_rate\":0.2,"
               "\"busiest_unit\":\"DRAM\",\"stall_reason\":\"lg_throttle\"}");
  assert_contains(on_cpu(3, "compare old.json new.json --format markdown").printed,
                  "300 µs; DRAM traffic 200 MB → 300 MB; L2 hit rate 50% → 20%; leading stall "
                  "long");
  const char *const one_sided = on_cpu(3, "compare plain.json new.json").printed;
  assert_contains(one_sided, "kernel k 200 µs → 300 µs");
  assert_true(!strstr(one_sided, "DRAM") && !strstr(one_sided, "stall"));
}

TEST(csv_has_the_counters_as_text) {
  save_counted("counted.json", 0, 200, STREAMING);
  const char *const csv = on_cpu(0, "export counted.json --format csv").printed;
  assert_contains(csv, ",dram_bytes,dram_ratio,achieved_occupancy,l2_hit_rate,busiest_unit,");
  assert_contains(csv, ",200000000,");
  assert_contains(csv, ",0.9,0.5,DRAM,long_scoreboard");
  save_counted("odd.json", 0, 200, "{\"busiest_unit\":\"a,b\"}");
  assert_contains(on_cpu(0, "export odd.json --format csv").printed, ",\"a,b\",");
}

RUN_TESTS(T(each_launch_gets_its_own_counters), T(a_figure_that_the_card_lacks_is_left_out),
          T(a_quote_in_a_range_does_not_shift_the_columns),
          T(other_launches_than_the_timed_ones_are_refused),
          T(a_case_that_goes_wrong_under_ncu_costs_only_its_own_counters),
          T(a_hung_worker_is_killed_and_the_cases_in_its_lost_report_run_again),
          T(without_permission_every_case_says_what_to_do),
          T(an_ncu_that_keeps_failing_is_given_up), T(a_missing_ncu_is_named),
          T(cases_that_cannot_be_counted_start_no_worker),
          T(the_quick_pass_takes_one_large_featured_case),
          T(a_run_without_a_gpu_passes_and_has_no_counters),
          T(compare_names_the_counters_that_moved), T(csv_has_the_counters_as_text))
