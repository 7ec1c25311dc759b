/* report, and the pictures in it. */
#include "harness/results/launches.h"
#include "tests/synthetic.h"

#define NASTY "<script>x</script>&#x;`touch ran`_a^b@{c}|*[d](e)\\U+003C%s\"'\n\xff]]>"

static const char *report_of(cJSON *result, const char *arguments, const char *path) {
  need_program("gnuplot");
  save(result, "run.json");
  on_cpu(0, "report run.json %s -o '%s'", arguments, path);
  return read_file(path, NULL);
}

static cJSON *small_family(int night, double factor) {
  cJSON *const result = new_result(night);
  for (int n = 1000; n <= 1000000; n *= 10) {
    with(add_timed(result, TEXT("f/cpu/n=%d", n), n / 1000.0, 3, 0), "host", "true");
    add_timed(result, TEXT("f/mine/n=%d", n), factor * sqrt(n) / 5, 3, 0);
    with(add_timed(result, TEXT("f/rival/n=%d", n), sqrt(n) / 2, 3, 0), "peer", "true");
  }
  return result;
}

/* The text before a mark, which must be there. */
static const char *before(const char *text, const char *mark) {
  assert_contains(text, mark);
  return TEXT("%.*s", (int)(strstr(text, mark) - text), text);
}

static size_t occurrences(const char *text, const char *part) {
  size_t count = 0;
  for (const char *found = strstr(text, part); found; found = strstr(found + 1, part))
    count++;
  return count;
}

TEST(the_figures_are_computed_from_the_result) {
  const char *const text = report_of(small_family(0, 1), "", "my report.md");
  assert_contains(text, "All 12 cases passed");
  assert_contains(text, "| [f](#family-f) | 12/12 | mine | 2 of 4 | 2.50× | n=1000000 | 200 µs | "
                        "4.0% | rival, 500 µs |");
  assert_contains(text, "| mine | 200 µs | ±0.0% | 40.0 | 4.0% | 2.50× |");
  assert_contains(text, "| rival | 500 µs | ±0.0% | 16.0 | 1.6% | peer |");
  assert_contains(text, "| 10000 | 10.0 µs | 20.0 µs | 50.0 µs |");
  assert_contains(text, "| mine | 1000000 | n^0.50 | from 100000 | 25% | yes |");
  assert_contains(text, "| rival | 1000000 | n^0.50 | from 1000000 | 25% | yes |");
  assert_contains(text, "| mine | k |  | 1 | 200 µs | 32 | 0 | 0 | 100% | warps |");
  assert_contains(text, "(my%20report-pictures/f.speed-up.svg)");
  assert_contains(text, "theoretical");
  assert_contains(text, "\n    warpmark run\n");
  const outcome again =
      shell("cd 'my report-pictures' && rm *.svg && sed -i s/0x009E73/0x123456/ style.gnuplot && "
            "gnuplot f.gp && grep -c '18,  *52,  *86' f.time.svg f.rate.svg");
  assert_int_equal(again.code, 0);
}

TEST(bad_news_comes_first) {
  cJSON *const result = with(small_family(0, 1), "run.complete", "false");
  add_untimed(result, "g/a/n=1", "crash");
  add_untimed(result, "g/b/n=1", "skip");
  const char *const text = report_of(result, "", "page.html");
  static const char *const IN_ORDER[] = {"incomplete", "1 of 14 cases failed: g/a/n=1",
                                         "Fastest",    "<img",
                                         "<h2>Method", "skipped 1 case: g/b/n=1"};
  for (size_t i = 0; i < COUNT_OF(IN_ORDER); i++) {
    assert_contains(text, IN_ORDER[i]);
    assert_true(i == 0 || strstr(text, IN_ORDER[i - 1]) < strstr(text, IN_ORDER[i]));
  }
  assert_null(strstr(text, "class=\"good\""));
  assert_string_equal(
      shell("grep -o 'src=\"....\\|href=\"[^#]\\|url(h\\|<script' page.html | sort -u; ls -d page*")
          .printed,
      "src=\"data\npage.html\n");
}

TEST(a_warning_is_kept_for_what_needs_action) {
  cJSON *result = small_family(0, 1);
  add_untimed(result, "f/rival/n=2000000", "skip");
  with(result, "cases.11.counter_error", "\"" QUICK_COUNTERS_SPENT "\"");
  const char *text = report_of(result, "", "skips.html");
  assert_contains(text, "Counters were not read for 1 case");
  assert_contains(text, "All 12 cases that ran passed the check against the reference; 1 was skip");
  assert_null(strstr(text, "class=\"warning\""));

  result = small_family(0, 1);
  with(result, "cases.10.time.warnings", "[\"unsteady: its samples drift\"]");
  with(result, "cases.11.counter_error", "\"no permission\"");
  text = report_of(result, "", "marked.md");
  const char *const top = before(text, "| Family");
  assert_contains(top, "face value for 1 case: f/mine/n=1000000 (unsteady: its samples drift)");
  assert_contains(top, "⚠️ Counters are missing for 1 case: f/rival/n=1000000 (no permission)");
  assert_contains(text, "| 2.50× | unsteady |");
}

TEST(a_time_that_includes_gaps_is_marked_beside_its_rivals) {
  cJSON *const result = with(small_family(0, 1), "cases.11.time.method", "\"ungated\"");
  const char *const text = report_of(result, "", "ungated.md");
  assert_contains(before(text, "<details>"), "| peer | ungated |");
  assert_contains(before(text, "\n## "), "× (some ungated) |");
  assert_null(strstr(text, "⚠️"));
}

TEST(an_id_in_a_sentence_may_break_after_a_comma) {
  cJSON *const result = small_family(0, 1);
  add_untimed(result, "g/mine/type=u32,n=1", "fail");
  assert_contains(report_of(result, "", "id.html"), "cases failed: g/mine/type=u32,<wbr>n=1.</p>");
}

TEST(a_near_tie_at_the_largest_size_does_not_change_whom_a_row_is_about) {
  cJSON *const result = new_result(0);
  for (int n = 1000; n <= 4000; n += 1000) {
    add_timed(result, TEXT("f/mine/n=%d", n), 20, 1, 0);
    add_timed(result, TEXT("f/other/n=%d", n), n < 4000 ? 40 : 19.9, 1, 0);
    with(add_timed(result, TEXT("f/rival/n=%d", n), 50, 1, 0), "peer", "true");
  }
  const char *const summary = before(report_of(result, "", "tie.md"), "<details>");
  assert_contains(summary, "| mine | 3 of 4 | 2.50× |");
  assert_null(strstr(summary, "other: "));
}

TEST(implementations_are_compared_at_one_size) {
  cJSON *const result = new_result(0);
  with(add_timed(result, "f/reference/n=1000", 900, 1, 0), "host", "true");
  with(add_timed(result, "f/rival/n=1000", 40, 1, 0), "peer", "true");
  with(add_timed(result, "f/rival/n=2000", 90, 1, 0), "peer", "true");
  for (int n = 1000; n <= 4000; n *= 2)
    add_timed(result, TEXT("f/mine/n=%d", n), n / 100.0, 1, 0);
  const char *const summary = before(report_of(result, "", "sizes.md"), "<details>");
  assert_contains(summary, "| 4.00× to 4.50× | n=2000 | 20.0 µs |");
  assert_contains(summary, "| n = 2000 | Time |");
  assert_contains(summary, "| rival | 90.0 µs |");
  assert_contains(summary, "Run only at other sizes: reference (CPU).");
  assert_null(strstr(summary, "40.0 µs"));
  assert_null(strstr(summary, "900 µs"));
}

/* Each case takes 100 µs, on a card that copies 1000 GB/s and whose fp32 peak is 50 TFLOP/s. */
TEST(the_sentence_on_a_limit_follows_the_figures) {
  static const char COUNTED[] =
      "{\"achieved_occupancy\":0.4,\"dram_bytes\":%s,\"l2_hit_rate\":0.25,\"busiest_unit\":\"L1\","
      "\"busiest_share\":0.6,\"stall_reason\":\"barrier\",\"stall_share\":0.3}";
  const char *const CASES[][3] = {
      {"work.bytes", "9e7",
       "limited by memory: it moves 900 GB/s, which is 90% of the card's copy"},
      {"work", "{\"items\":1,\"bytes\":1e6,\"flops\":4e9,\"flop_kind\":\"fp32\"}",
       "limited by arithmetic: it does 40.0 TFLOP/s, which is 80% of the card's fp32 peak"},
      {"kernels.0.counters", TEXT(COUNTED, "8e7"),
       "the counters show 8.00× the bytes that it must move, at 80% of the card's copy rate"},
      {"kernels.0.counters", TEXT(COUNTED, "1e7"),
       "busiest unit is L1, at 60% of its peak. The main reason for stalls is barrier (30%)"},
      {"kernels.0.gpu_us", "20", "spends only 20% of its time in its 1 launch"},
      {"kernels.0.grid", "[4,2,1]", "has only 8 blocks for 100 multiprocessors"},
      {"kernels.0.occupancy", "0.25", "occupancy is held to 25% by warps"},
      {"work.ceiling", "\"none\"", "No limit in bytes or FLOPs is known"},
      {"host", "true", "takes 100 µs on the CPU"}};
  cJSON *const result = with(new_result(0), "ceilings.fp32_tflops", "50");
  with(result, "run.device.multiprocessors", "100");
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    cJSON *const added = add_timed(result, TEXT("f%zu/mine/n=1250000", i), 100, 1, 0);
    with(with(added, "kernels.0.grid", "[1000,1,1]"), CASES[i][0], CASES[i][1]);
  }
  add_timed(result, "tiny/mine/n=1", 4, 1, 0);
  const char *const text = report_of(result, "", "limits.md");
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    const char *const section = must(strstr(text, TEXT("## f%zu\n", i)));
    assert_contains(before(section, "|"), CASES[i][2]);
  }
  assert_contains(text, "limited by the cost of a launch: it takes 4.00 µs");
  assert_contains(text, "![f1: f1.roofline.svg]");
  assert_contains(text, "| mine | k | 40% | 80.0 MB | 25% | L1 (60%) | barrier (30%) |");
}

/* The page without what its folds hide. */
static const char *in_sight(const char *html) {
  char *const shown = ARRAY(char, strlen(html) + 1);
  size_t length = 0;
  int depth = 0;
  for (const char *next = html; *next; next++) {
    depth += strncmp(next, "<details>", strlen("<details>")) == 0;
    depth -= strncmp(next, "</details>", strlen("</details>")) == 0;
    if (depth == 0)
      shown[length++] = *next;
  }
  assert_int_equal(depth, 0);
  return shown;
}

TEST(the_default_suite_shows_one_summary_a_family_and_its_links_lead_somewhere) {
  enum { MAX_BYTES = 5000000 };
  need_program("gnuplot");
  on_cpu(0, "report \"$SOURCE\"/results/baselines/h100-80gb-hbm3.json -o default.html");
  size_t bytes = 0;
  const char *const html = read_file("default.html", &bytes);
  assert_true(bytes < MAX_BYTES);
  const char *const shown = in_sight(html);
  const size_t families = occurrences(html, "<a id=\"family-");
  assert_true(families >= 10);
  assert_int_equal(occurrences(shown, "<img"), families);
  assert_int_equal(occurrences(shown, "<table"), families + 1);
  assert_int_equal(occurrences(shown, "href=\"#family-"), 2 * families);
  static const char LINK[] = "href=\"#";
  for (const char *link = strstr(html, LINK); link; link = strstr(link + 1, LINK)) {
    const char *const anchor = before(link + strlen(LINK), "\"");
    if (strcmp(anchor, "top") != 0)
      assert_int_equal(occurrences(shown, TEXT("id=\"%s\"", anchor)), 1);
  }
}

/* ---- Pictures ---- */

static cJSON *add_two_launches(cJSON *result, const char *id, double first_us, double second_us) {
  cJSON *const added = add_timed(result, id, first_us + second_us + 10, 1, 0);
  with(added, "ranges",
       "[{\"name\":\"all\"},{\"name\":\"up\",\"parent\":0},"
       "{\"name\":\"down\",\"parent\":0}]");
  return with(added, "kernels",
              TEXT("[{\"name\":\"a\",\"range\":\"up\",\"start_us\":0,\"gpu_us\":%g},"
                   "{\"name\":\"b\",\"range\":\"down\",\"start_us\":%g,\"gpu_us\":%g}]",
                   first_us, first_us + 10, second_us));
}

static const char *data_of(const char *path) { return shell("grep -v '^#' %s", path).printed; }

TEST(ranges_share_one_scale_and_launches_lie_under_theirs) {
  cJSON *const result = new_result(0);
  add_two_launches(result, "f/slow/n=1", 6000, 3000);
  add_two_launches(result, "f/fast/n=1", 20, 40);
  report_of(result, "", "bars.md");
  assert_string_equal(data_of("bars-pictures/f.ranges.dat"),
                      "1 6000 2\n2 3000 2\n3 20 1\n4 40 1\n");
  /* The lanes are all, up, a, down and b, and the 10 µs between the launches stay empty. */
  assert_string_equal(data_of("bars-pictures/f.timeline.dat"),
                      "1 0 70 0\n2 0 20 0\n3 0 20 1\n4 30 70 0\n5 30 70 1\n");
  assert_contains(read_file("bars-pictures/f.timeline.svg", NULL), "One call of fast at n = 1");
}

TEST(a_family_with_one_variant_shows_each_picture_once) {
  const char *const text = report_of(small_family(0, 1), "", "once.md");
  assert_int_equal(occurrences(text, "f.rate.svg)"), 1);
  assert_int_equal(occurrences(text, "f.time.svg)"), 1);
  assert_int_equal(occurrences(text, "f.speed-up.svg)"), 1);
}

TEST(throughput_has_a_linear_axis_from_zero) {
  cJSON *const result = new_result(0);
  for (int n = 1000000; n <= 4000000; n *= 2)
    add_timed(result, TEXT("f/mine/n=%d", n), n / 100000.0, 1, 0);
  report_of(result, "", "linear.md");
  const char *const picture = read_file("linear-pictures/f.rate.svg", NULL);
  assert_contains(picture, ">GB/s<");
  for (int gbps = 0; gbps <= 1000; gbps += 200)
    assert_contains(picture, TEXT("%d</t", gbps));
}

/* ---- What other commands leave in a result ---- */

TEST(the_winners_of_tune_are_shown) {
  need_program("gnuplot");
  on_cpu(0, "tune --plugin \"$BUILD\"/tests/knobs.so -f negate -i few -a n=1000 --knob way=0,1,4 "
            "-o tuned.json");
  on_cpu(0, "report tuned.json -o tuned.md");
  const char *const text = read_file("tuned.md", NULL);
  assert_contains(text, "[Tuning](#tuning)");
  assert_contains(text, "| 1000 | way=1 | 10");
  assert_contains(text, "The default is way=0.");
  assert_contains(text, "1 setting went wrong and could not win, first way=4");
}

TEST(the_intervals_of_ab_are_shown) {
  static const char AB[] =
      "{\"old_build\":\"a.so\",\"new_build\":\"b.so\",\"old_started\":\"2020-09-13T12:26:40Z\","
      "\"findings\":[{\"id\":\"f/mine/n=1000\",\"finding\":\"slower\",\"old_us\":100,\"new_us\":"
      "102,\"change\":0.02,\"low\":0.015,\"high\":0.025,\"pairs\":6}]}";
  save(small_family(0, 1), "old.json");
  static const char *const ARGUMENTS[] = {"", "--baseline old.json"};
  for (size_t i = 0; i < COUNT_OF(ARGUMENTS); i++) {
    const char *const text = report_of(with(small_family(1, 1), "ab", AB), ARGUMENTS[i], "ab.md");
    assert_contains(before(text, "| Family"), "Regression: 1 slower");
    assert_contains(text, "## Changes from a.so to b.so");
    assert_contains(text, "| +2.0% | +1.5% to +2.5% | 6 |");
    assert_string_equal(data_of("ab-pictures/ab*.dat"), "1 2 1.5 2.5 1\n");
  }

  const outcome ran = on_cpu(0, "ab \"$BUILD\"/tests/tunable.so \"$BUILD\"/tests/tunable.so "
                                "--allow-cpu -a n=20000 --threshold 500 -o result.json");
  assert_string_equal(text_at(ran.json, "ab.findings.0.id"), "tunable/host/n=20000");
  assert_true(number_at(ran.json, "ab.findings.0.low") < number_at(ran.json, "ab.findings.0.high"));
}

TEST(a_failing_night_shows_its_verdict_without_its_history) {
  need_program("gnuplot");
  static const char NIGHT[] = "warpmark nightly --allow-cpu --history kept --plugin "
                              "\"$BUILD\"/tests/tunable.so -f tunable -i host -a n=20000";
  assert_int_equal(shell("%s", NIGHT).code, 0);
  assert_int_equal(shell("TUNABLE_FACTOR=20 %s -o night.json", NIGHT).code, 3);
  on_cpu(0, "report night.json -o night.md");
  const char *const text = read_file("night.md", NULL);
  assert_contains(before(text, "| Family"), "Regression: 1 slower");
  assert_contains(text, "| slower | tunable/host/n=20000 | 4");
}

TEST(a_baseline_and_a_history_show_what_changed) {
  shell("mkdir nights");
  for (int i = 0; i < 8; i++)
    save(small_family(i, i < 5 ? 1 : 1.5), TEXT("nights/%d.json", i));
  const char *const text =
      report_of(small_family(8, 1.5), "--baseline nights/0.json --history nights", "changed.md");
  assert_contains(text, "Regression: 4 slower");
  assert_contains(text, "| slower | f/mine/n=1000000 | 200 µs | 300 µs | +50.0% |");
  assert_contains(text, "| c4..c5 |");
  assert_int_equal(shell("grep -q '>c5<' changed-pictures/trend*.svg").code, 0);
  save(with(small_family(0, 1), "run.device.name", "\"Other\""), "other.json");
  on_cpu(4, "report run.json --baseline other.json -o none.html");
  on_cpu(2, "report missing.json -o none.html");
  on_cpu(4, "report run.json -o nowhere/none.html");
  assert_null(read_file("none.html", NULL));
}

TEST(one_point_a_gap_and_twelve_implementations_are_drawn) {
  cJSON *const result = new_result(0);
  with(add_timed(result, "point/a/n=1", 5, 1, 0), "work", "{}");
  add_timed(result, "empty/a/n=0", 5, 1, 0);
  for (int n = 1; n <= 5; n++) {
    if (n == 3)
      add_untimed(result, "gap/a/n=3000", "fail");
    else
      add_timed(result, TEXT("gap/a/n=%d000", n), 10 * n, 3, 0.2);
    for (int i = 0; i < 12; i++)
      with(add_timed(result, TEXT("many/implementation%d/n=%d", i, 64 << 3 * n),
                     3 + pow(1.3, i) * (1 << 2 * n), 1, 0),
           "peer", i ? "false" : "true");
  }
  report_of(result, "", "odd.md");
  assert_string_equal(shell("cd odd-pictures && ls *.svg && grep -o '>implementation[0-9]*</t' "
                            "many.time.svg | sort -u | wc -l")
                          .printed,
                      "gap.rate.svg\ngap.time.svg\nmany.rate.svg\nmany.speed-up.svg\nmany.time."
                      "svg\n12\n");
}

static void set_hostile(cJSON *root, const char *path, const char *key) {
  json_set((cJSON *)at(root, path), key, cJSON_CreateString(NASTY));
}

static cJSON *nasty_result(int night) {
  cJSON *const result = new_result(night);
  static const char *const RUN_KEYS[] = {"commit", "suite", "command", "driver", "cache"};
  for (size_t i = 0; i < COUNT_OF(RUN_KEYS); i++)
    set_hostile(result, "run", RUN_KEYS[i]);
  set_hostile(result, "run.device", "name");
  cJSON *const added = add_timed(result, "../`touch ran`&#x;/v=`touch ran`<script>,n=9",
                                 night < 4 ? 100 : 200, 3, 0);
  with(added, "kernels", "[{\"gpu_us\":1},{\"gpu_us\":2,\"range\":\"b\"}]");
  set_hostile(added, "work", "item");
  set_hostile(added, "kernels.0", "name");
  set_hostile(added, "kernels.0", "range");
  set_hostile(added, "ranges.0", "name");
  with(added, "tuning", "{\"winner_us\":1,\"default_us\":2,\"tried\":2,\"rejected\":1}");
  set_hostile(added, "tuning", "first_rejection");
  with(added, "kernels.0.counters", "{}");
  set_hostile(added, "kernels.0.counters", "stall_reason");
  json_set(add_untimed(result, "g/a/n=1", "fail"), "reason", cJSON_CreateString(NASTY));
  return result;
}

TEST(text_from_a_result_stays_text) {
  shell("mkdir '`touch ran`' && echo >'`touch ran`/<script>.json'");
  for (int i = 0; i < 8; i++)
    save(nasty_result(i), TEXT("`touch ran`/%d.json", i));
  static const char SOURCES[] = "--baseline '`touch ran`/0.json' --history '`touch ran`'";
  const char *const html = report_of(nasty_result(8), SOURCES, "nasty.html");
  assert_null(strstr(html, "<script"));
  assert_contains(html, "&#60;script&#62;x&#60;/script&#62;&#38;#x;`touch ran`_a^b");
  assert_contains(report_of(nasty_result(8), SOURCES, "`touch ran` (1).md"),
                  "# warpmark on &#60;script&#62;x&#60;/script&#62;&#38;\\#x;\\`touch "
                  "ran\\`\\_a^b@{c}\\|\\*\\[d\\](e)\\\\U+003C%s\"' \uFFFD\\]\\]&#62;\n");
  on_cpu(0, "plot run.json -o '`touch ran` (1)-pictures'");
  assert_string_equal(shell("find . .. -maxdepth 2 -name ran -o -name '..*.svg'").printed, "");
  assert_int_equal(
      shell("grep -qF 'ran`_a^b@{c}|*[d](e)\\U+003C' '`touch ran` (1)-pictures'/*.svg").code, 0);
  need_program("xmllint");
  assert_string_equal(shell("xmllint --noout '`touch ran` (1)-pictures'/*.svg; ls '`touch ran` "
                            "(1)-pictures' | grep -c svg")
                          .printed,
                      "4\n");
}

RUN_TESTS(T(the_figures_are_computed_from_the_result), T(bad_news_comes_first),
          T(a_warning_is_kept_for_what_needs_action),
          T(a_time_that_includes_gaps_is_marked_beside_its_rivals),
          T(an_id_in_a_sentence_may_break_after_a_comma),
          T(a_near_tie_at_the_largest_size_does_not_change_whom_a_row_is_about),
          T(implementations_are_compared_at_one_size),
          T(the_sentence_on_a_limit_follows_the_figures),
          T(the_default_suite_shows_one_summary_a_family_and_its_links_lead_somewhere),
          T(ranges_share_one_scale_and_launches_lie_under_theirs),
          T(a_family_with_one_variant_shows_each_picture_once),
          T(throughput_has_a_linear_axis_from_zero), T(the_winners_of_tune_are_shown),
          T(the_intervals_of_ab_are_shown),
          T(a_failing_night_shows_its_verdict_without_its_history),
          T(a_baseline_and_a_history_show_what_changed),
          T(one_point_a_gap_and_twelve_implementations_are_drawn), T(text_from_a_result_stays_text))
