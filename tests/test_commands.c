/* The program as a user runs it, without a GPU. */
#include "tests/common.h"

#define SMALL "-f scan -i reference -a type=u32 -a n=1000"

TEST(help_version_and_list) {
  assert_contains(on_cpu(0, "--help").printed, "--require-gpu");
  assert_contains(on_cpu(0, "plot --help").printed, "--output");
  assert_contains(on_cpu(0, "--version").printed, "warpmark " WM_VERSION);
  assert_contains(on_cpu(0, "list").printed, "type=u32,f32,float4");
  assert_null(strstr(on_cpu(0, "list -f eigen").printed, "scan"));
}

TEST(mistakes_exit_2_and_list_what_is_valid) {
  static const char *const MISTAKES[][2] = {
      {"", "Usage"},
      {"benhc", "list, run, check"},
      {"run --frobnicate", "unknown option '--frobnicate'"},
      {"run -f", "needs a value"},
      {"run -f sacn", "scan, warp"},
      {"run -f scan -i lapack", "reference, classic, tuned, cub"},
      {"run -f scan -a typ=f32", "type, mode"},
      {"run -f scan -a type=f16", "u32,f32,float4"},
      {"run -a n", "AXIS=VALUES"},
      {"run smok", "smoke"},
      {"run --cache hot", "cold,warm"},
      {"run --seed -1", "--seed"},
      {"run --rounds 0", "from 1 to"},
      {"run smoke default", "usage"},
      {"run -f scan,sort -a type=float4 -a dist=low -i lapack", "unknown implementation"},
      {"run large -i reference", "matches no case"},
      {"run -f warp -a width=3", "width must be"},
      {"run -f eigen -a first=3", "select=index"},
      {"run -f scan -a n=1..9000:+1", "20000"},
      {"plot nothing.json -o x", "nothing.json"}};
  for (size_t i = 0; i < COUNT_OF(MISTAKES); i++)
    assert_contains(on_cpu(2, "%s", MISTAKES[i][0]).printed, MISTAKES[i][1]);
}

TEST(bad_suites_name_the_place) {
  static const char *const SUITES[][2] = {
      {"{\n\"sweeps\": [,]}", "suite.json:2:12: this is not valid JSON"},
      {"{\"sweep\": []}", "unknown key 'sweep'; the keys are suite,"},
      {"{\"suite\": 2, \"new\": 1}", "version 2"},
      {"{\"sweeps\": []}", "at least one sweep"},
      {"{\"sweeps\": [{\"family\": \"scan\"}, {\"family\": \"scan\", \"axes\": {\"size\": 1}}]}",
       "sweeps[1]: axes: unknown axis 'size'"},
      {"{\"sweeps\": [{\"family\": \"scan\", \"axes\": {\"n\": 1, \"N\": 2}}]}", "appears twice"},
      {"{\"sweeps\": [{\"family\": \"scan\", \"impls\": [\"fast\"]}]}", "reference, classic"},
      {"{\"sweeps\": [{\"family\": \"scan\", \"axes\": {\"n\": []}}]}", "expected a number"}};
  for (size_t i = 0; i < COUNT_OF(SUITES); i++) {
    write_file("suite.json", SUITES[i][0]);
    assert_contains(on_cpu(2, "run suite.json").printed, SUITES[i][1]);
  }
}

TEST(a_suite_runs_as_windows_saves_it) {
  write_file(
      "my suite.json",
      "\xEF\xBB\xBF{\r\n\"Rounds\": 2,\r\n\r\n\"Sweeps\": [{\"family\": \"SCAN\", \"impls\": "
      "[\"Reference\"], \"host_max_n\": 64,\r\n"
      "\"axes\": {\"Type\": [\"F32\"], \"total\": true, \"n\": [5, \"2^4..2^8:x4\", 16]}}]}\r\n");
  const outcome ran = on_cpu(0, "run 'my suite.json' -o result.json");
  assert_int_equal(cJSON_GetArraySize(at(ran.json, "cases")), 3);
  assert_string_equal(text_at(ran.json, "cases.2.id"), "scan/reference/type=f32,total=yes,n=64");
  assert_int_equal(cJSON_GetArraySize(at(ran.json, "cases.2.time.rounds_us")), 2);
}

TEST(without_a_gpu_device_cases_are_skipped_and_it_says_so) {
  const outcome ran = on_cpu(0, "run smoke -o result.json");
  assert_contains(ran.printed, "No GPU code ran.");
  assert_true(cJSON_IsTrue(at(ran.json, "run.complete")) &&
              cJSON_IsFalse(at(ran.json, "run.device.gpu")));
  FOR_EACH_CASE (item, ran) {
    const bool runs = strcmp(json_text(item, "impl"), "reference") == 0 ||
                      (WM_LAPACK && strcmp(json_text(item, "impl"), "lapack") == 0);
    assert_string_equal(json_text(item, "status"), runs ? "pass" : "skip");
    assert_int_equal(number_at(item, "time.median_us") > 0, runs);
    assert_int_equal(*json_text(item, "reason") == '\0', runs);
  }
  write_file("precious.json", "kept");
  assert_contains(on_cpu(4, "run smoke --require-gpu -o precious.json").printed,
                  "a GPU is required");
  assert_string_equal(read_file("precious.json", NULL), "kept");
  on_cpu(4, "calibrate");
}

TEST(the_references_pass_the_check_suite) {
  const outcome ran = on_cpu(0, "check --seed 77 -o result.json");
  assert_true(count_cases(ran, "/reference/", "pass") > 1000);
  assert_int_equal(count_cases(ran, "/reference/", "skip"), 0);
  assert_null(at(case_with(ran, "/reference/"), "time"));
}

TEST(a_case_too_large_is_skipped_with_its_bytes) {
  const outcome ran =
      on_cpu(0, "run -f scan,neighbors -i reference -a type=f32 -a n=2^44 -o result.json");
  assert_contains(json_text(case_with(ran, "scan/"), "reason"), "needs 140737488355328 bytes");
  assert_contains(json_text(case_with(ran, "neighbors/"), "reason"), " bytes");
}

TEST(inputs_depend_on_the_seed_and_not_on_the_threads) {
  static const char RUN[] = "warpmark check smoke -i reference -f "
                            "scan,segsum,sort,contacts,neighbors -a n=70000 -a type=f32";
  assert_int_equal(
      shell(
          "OMP_NUM_THREADS=1 %s --dump one && OMP_NUM_THREADS=5 %s --dump five && diff -r one five",
          RUN, RUN)
          .code,
      0);
  assert_int_equal(
      shell("%s --seed 2 --dump other && test $(diff -rq one other | wc -l) -ge 12", RUN).code, 0);
  /* A change to these values needs a new generator version. */
  size_t bytes = 0;
  on_cpu(0, "run " SMALL " --dump out -o result.json");
  const uint32_t *const sums =
      read_npy("out/scan/reference/type=u32,n=1000/out.npy",
               "{'descr': '<u4', 'fortran_order': False, 'shape': (1000,), }", &bytes);
  assert_int_equal(bytes, 4000);
  assert_int_equal(sums[1], (uint32_t)wm_random(wm_random(wm_random(wm_random(0, 1), 0), 0), 0));
}

TEST(default_outputs_never_collide) {
  assert_int_equal(shell("mkdir runs && cd runs && for i in 1 2 3 4; do warpmark run " SMALL
                         " & done; wait; "
                         "test $(ls results/runs/*.json | wc -l) = 4")
                       .code,
                   0);
}

TEST(the_commit_is_that_of_the_current_folder) {
  need_program("git");
  const outcome made =
      shell("git init -q repo && cd repo && echo 1 >f && git add f && git -c user.name=t -c "
            "user.email=t@example.com commit -qm x && "
            "echo 2 >f && git rev-parse HEAD && warpmark run " SMALL " -o ../result.json");
  assert_int_equal(strlen(text_at(made.json, "run.commit")), 40);
  assert_contains(made.printed, text_at(made.json, "run.commit"));
  assert_true(cJSON_IsTrue(at(made.json, "run.dirty")));
  assert_string_equal(
      text_at(on_cpu(0, "run " SMALL " --commit v1 -o result.json").json, "run.commit"), "v1");
}

TEST(plots_keep_text_as_text) {
  need_program("gnuplot");
  write_file("odd.json", "{\"schema\": 1, \"run\": {\"device\": {\"name\": \"A_b `touch ran` "
                         "<i>&\\\"'\\\\ @x\\n!touch ran\"}},"
                         "\"ceilings\": {\"copy_gbps\": 100, \"launch_us\": 3}, \"cases\": ["
                         "{\"id\": \"../f/x/n=8\", \"family\": \"../f\", \"impl\": \"my_<b>`touch "
                         "ran`\", \"params\": {\"n\": 8},"
                         "\"status\": \"pass\", \"time\": {\"median_us\": 5}, \"work\": "
                         "{\"items\": 8, \"bytes\": 64}}]}");
  on_cpu(0, "plot odd.json -o 'odd plots'");
  const outcome drawn =
      shell("cat 'odd plots'/*.svg && ! test -e 'odd plots/ran' && ! test -e ran");
  assert_int_equal(drawn.code, 0);
  assert_contains(drawn.printed, "A_b `touch ran` &lt;i>&amp;\"'\\ @x");
  assert_contains(drawn.printed, "my_&lt;b>`touch ran`");
  assert_contains(drawn.printed, ">limit<");
}

TEST(a_failure_to_plot_keeps_the_result) {
  write_file("not-a-folder", "");
  const outcome ran = on_cpu(0, "run " SMALL " -o result.json --plots not-a-folder/x");
  assert_contains(ran.printed, "no plots, but the result is saved");
  assert_true(cJSON_IsTrue(at(ran.json, "run.complete")));
  write_file("new.json", "{\"schema\": 99}");
  assert_contains(on_cpu(2, "plot new.json -o x").printed, "schema 99");
}

RUN_TESTS(T(help_version_and_list), T(mistakes_exit_2_and_list_what_is_valid),
          T(bad_suites_name_the_place), T(a_suite_runs_as_windows_saves_it),
          T(without_a_gpu_device_cases_are_skipped_and_it_says_so),
          T(the_references_pass_the_check_suite), T(a_case_too_large_is_skipped_with_its_bytes),
          T(inputs_depend_on_the_seed_and_not_on_the_threads), T(default_outputs_never_collide),
          T(the_commit_is_that_of_the_current_folder), T(plots_keep_text_as_text),
          T(a_failure_to_plot_keeps_the_result))
