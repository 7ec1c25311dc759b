/* Python plug-ins on the CPU, in NumPy and in PyTorch. */
#include "tests/python.h"

#define MOVING_MEAN "--plugin " EXAMPLES "/moving_mean.py -f moving_mean"

static void use_arrays(const char *framework) {
  need_package(framework);
  setenv("ARRAYS", framework, 1);
}

static void assert_mistakes_caught(const char *framework) {
  static const char *const RIGHT[] = {"reference",       "returns",           "fills",
                                      "returns_strided", "reuses_its_buffer", "compiles",
                                      "follows_the_rest"};
  static const char *const WRONG[][2] = {
      {"unwritten", "wrong value"},
      {"stale", "in a repeated call: out[0, 0] is nan"},
      {"half_written", "in a repeated call: out[20, 0] is nan"},
      {"cached", "on fresh inputs"},
      {"wrong_shape", "wrong shape: 'out' is (1000,), expected (40, 25)"},
      {"broadcasts", "wrong shape"},
      {"wrong_type", "wrong type"},
      {"half_precision", "wrong value"},
      {"changes_input", "input"},
      {"forgets_to_return", "neither returned 'out' nor took it"},
      {"returns_too_much", "returned 2 outputs, expected 1"},
      {"ignores_out", "nothing was written"},
      {"misnames", "nothing is called 'y'"},
      {"raises", "ValueError: planted\n  File \""},
      {"raises", "in helper\n    raise ValueError"},
      {"exits", "SystemExit"}};
  use_arrays(framework);
  /* Eight calls as slow as the first one of `compiles` would be over this budget. */
  write_file("suite.json", "{\"budget_s\": 3, \"sweeps\": [{\"family\": \"square\"}]}");
  const outcome ran = on_cpu(1, "run suite.json --plugin " PLUGINS "/mistakes.py -o result.json");
  assert_null(strstr(read_file("stdout.txt", NULL), "may print"));
  assert_contains(read_file("stderr.txt", NULL), "may print");
  for (size_t i = 0; i < COUNT_OF(RIGHT); i++)
    assert_int_equal(count_cases(ran, TEXT("/%s/", RIGHT[i]), "pass"), 1);
  for (size_t i = 0; i < COUNT_OF(WRONG); i++)
    assert_case(ran, WRONG[i][0], "fail", WRONG[i][1]);
}

TEST(numpy_mistakes_are_caught) { assert_mistakes_caught("numpy"); }

TEST(torch_mistakes_are_caught) { assert_mistakes_caught("torch"); }

static void assert_features_work(const char *framework) {
  use_arrays(framework);
  write_file("suite.json",
             "{\"sweeps\": [{\"family\": \"several\"}, {\"family\": \"loose\"},"
             " {\"family\": \"update\", \"axes\": {\"negate\": \"True,False\"}},"
             " {\"family\": \"scan\", \"impls\": [\"right\", \"wrong\"],"
             "  \"axes\": {\"type\": \"f32\", \"mode\": \"inclusive\", \"n\": 100}}]}");
  const outcome ran = on_cpu(1, "check suite.json --plugin " PLUGINS "/features.py -o result.json");
  assert_int_equal(count_cases(ran, "/right", "pass"), 7);
  assert_int_equal(count_cases(ran, "/reference/", "pass"), 4);
  assert_int_equal(count_cases(ran, "/wrong/", "fail"), 5);
  assert_string_equal(text_at(case_with(ran, "several/wrong/"), "failure.buffer"), "out2");
  assert_string_equal(text_at(case_with(ran, "update/wrong/"), "failure.buffer"), "y");
  assert_string_equal(text_at(case_with(ran, "loose/wrong/"), "failure.buffer"), "same");
  /* The gaps in an input do not count, and an input that is updated counts twice. */
  assert_near(number_at(case_with(ran, "several/right/"), "work.bytes"), 480 + 48 + 60 + 8, 0);
  assert_near(number_at(case_with(ran, "update/right/"), "work.bytes"), 3 * 400, 0);
  assert_near(number_at(case_with(ran, "update/right/"), "work.flops"), 200, 0);
  assert_near(number_at(case_with(ran, "loose/right/"), "work.bytes"), 300, 0);
}

TEST(numpy_features_work) { assert_features_work("numpy"); }

TEST(torch_features_work) { assert_features_work("torch"); }

TEST(the_numpy_example_passes_beside_a_c_plugin) {
  need_package("numpy");
  const outcome ran = on_cpu(0, "check --plugin \"$BUILD\"/tests/stencil.so " MOVING_MEAN
                                ",stencil -a n=1,1000 -o result.json");
  assert_true(count_cases(ran, "moving_mean/running_sum/", "pass") >= 2);
  assert_true(count_cases(ran, "stencil/reference/", "pass") >= 2);
}

TEST(inputs_follow_the_seed) {
  use_arrays("numpy");
  static const int SEEDS[] = {1, 1, 2};
  for (size_t i = 0; i < COUNT_OF(SEEDS); i++)
    on_cpu(0,
           "check --plugin " PLUGINS "/features.py -f update -i right -a n=50 -a negate=True -a "
           "offset=0 --seed %d --dump dump%zu",
           SEEDS[i], i);
  assert_int_equal(shell("diff -r dump0 dump1").code, 0);
  assert_int_equal(shell("diff -r dump0 dump2").code, 1);
}

TEST(knobs_are_tuned) {
  use_arrays("numpy");
  on_cpu(0, "tune --plugin " PLUGINS "/features.py -f update -i right -a negate=True -a n=20000"
            " --best best.json");
  assert_contains(read_file("best.json", NULL), "4096");
}

TEST(a_file_that_cannot_load_exits_2_with_its_place) {
  static const char *const FILES[][3] = {
      {"\ndef f(:\n", "SyntaxError", "bad.py\", line 2"},
      {"\n\nimport no_such_package\n", "No module named 'no_such_package'", "bad.py\", line 3"},
      {"raise SystemExit\n", "SystemExit", "bad.py\", line 1"},
      {"import warpmark\n@warpmark.family\ndef f(): pass\n", "@f.reference", "bad.py:2"},
      {"import warpmark\n@warpmark.impl('scan', pear=1)\ndef f(): pass\n", "pear", "line 2"},
      {"\xEF\xBB\xBFimport warpmark\r\n", "declares no family", "bad.py"}};
  need_package("ctypes");
  for (size_t i = 0; i < COUNT_OF(FILES); i++) {
    write_file("bad.py", FILES[i][0]);
    const outcome ran = on_cpu(2, "list --plugin bad.py");
    assert_contains(ran.printed, FILES[i][1]);
    assert_contains(ran.printed, FILES[i][2]);
  }
  assert_contains(on_cpu(2, "list --plugin missing.py").printed, "No such file");
}

TEST(a_missing_interpreter_exits_4) {
  const outcome ran = shell("WARPMARK_PYTHON=./none warpmark list "
                            "--plugin any.py");
  assert_int_equal(ran.code, 4);
  assert_contains(ran.printed, "WARPMARK_PYTHON");
}

TEST(an_exception_in_a_family_costs_its_case) {
  need_package("numpy");
  write_file("odd.py", "import warpmark\n"
                       "@warpmark.family(arrays='numpy', n='1,2,3')\n"
                       "def odd(n): return {'x': warpmark.normal(n), 'a': 1 / (n - 1)}\n"
                       "@odd.reference\n"
                       "def answer(x): return x[2] * x\n");
  const outcome ran = on_cpu(1, "run --plugin odd.py -f odd -o result.json");
  assert_contains(text_at(case_with(ran, "n=1"), "reason"), "line 3, in odd");
  assert_contains(text_at(case_with(ran, "n=2"), "reason"), "line 5, in answer");
  assert_int_equal(count_cases(ran, "n=3", "pass"), 1);
}

TEST(run_and_check_return_rows) {
  use_arrays("numpy");
  const outcome ran = shell("PYTHONPATH=\"$BUILD\"/python " PYTHON " " PLUGINS "/api.py " EXAMPLES
                            "/moving_mean.py " PLUGINS "/mistakes.py");
  assert_string_equal(ran.printed, "");
  assert_int_equal(ran.code, 0);
}

RUN_TESTS(T(numpy_mistakes_are_caught), T(torch_mistakes_are_caught), T(numpy_features_work),
          T(torch_features_work), T(the_numpy_example_passes_beside_a_c_plugin),
          T(inputs_follow_the_seed), T(knobs_are_tuned),
          T(a_file_that_cannot_load_exits_2_with_its_place), T(a_missing_interpreter_exits_4),
          T(an_exception_in_a_family_costs_its_case), T(run_and_check_return_rows))
