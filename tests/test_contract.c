/* Plug-in contract 2: its records, its names, and how it lets families and the program grow. */
#include "harness/plugins/registry.h"
#include "harness/plugins/takes.h"
#include "kit/contract1.h"
#include "tests/common.h"

#define SHIFT "--plugin \"$BUILD\"/tests/contract.so -f shift -o result.json"

TEST(each_hook_gets_its_own_records_context) {
  const outcome ran =
      on_cpu(1, "check " SHIFT " -i older,wrong_late -a op=add -a typo=no -a n=600");
  assert_case(ran, "older", "pass", "");
  assert_case(ran, "wrong_late", "fail", "out[500] is 0");
}

TEST(an_implementation_runs_only_the_values_that_it_takes) {
  static const char COMMAND[] = "run " SHIFT " -i older,newer,narrow -a n=9";
  outcome ran = on_cpu(0, "%s -a op=add", COMMAND);
  assert_case(ran, "older", "pass", "");
  assert_case(ran, "newer", "pass", "");
  assert_case(ran, "narrow", "skip", "it takes only op=subtract by=0.5,2");
  ran = on_cpu(0, "%s -a op=subtract -a by=2", COMMAND);
  assert_case(ran, "older", "skip", "op=subtract was added to shift later");
  assert_case(ran, "newer", "pass", "");
  assert_case(ran, "narrow", "pass", "");
  assert_case(on_cpu(0, "%s -a op=subtract -a by=3", COMMAND), "narrow", "skip", "takes only");
}

TEST(a_misspelt_name_is_reported_with_the_valid_ones) {
  const outcome ran = on_cpu(1, "run " SHIFT " -i misspelt,newer -a op=add -a n=0");
  assert_case(ran, "misspelt", "crash", "the buffer 'uot'; the buffers are in, out");
  assert_case(ran, "newer", "pass", "");
  assert_contains(on_cpu(2, "run " SHIFT " -a typo=yes").printed,
                  "the axis 'bye'; the axes are op, by, typo, offset, n");
}

TEST(a_plug_ins_locale_changes_no_number) {
  need_program("localedef");
  write_file("commas", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\n"
                       "END LC_NUMERIC\n");
  /* It warns of the categories that are missing, and fails where no character map is installed. */
  if (shell("mkdir -p locales && localedef -c -i ./commas locales/commas; "
            "LOCPATH=locales LC_ALL=commas locale decimal_point | grep -x ,")
          .code != 0)
    skip();
  const outcome ran = shell("LOCPATH=locales CONTRACT_LOCALE=commas warpmark "
                            "run " SHIFT " -i older,wrong_late -a op=add -a by=1.25 -a n=1000");
  assert_int_equal(ran.code, 1);
  assert_case(ran, "wrong_late", "fail", "out[500] is 0");
  const cJSON *const right = case_with(ran, "older/op=add,by=1.25,n=1000");
  assert_near(number_at(right, "work.items"), 1000, 0);
  assert_true(number_at(right, "time.median_us") > 0);
}

TEST(a_plug_in_that_dies_while_it_loads_exits_2) {
  static const char *const ENDINGS[][2] = {{"exits", "exited with code 0"}, {"aborts", "signal 6"}};
  static const char *const COMMANDS[] = {"list", "check", "nightly --allow-cpu --history nights"};
  for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
    for (size_t k = 0; k < COUNT_OF(COMMANDS); k++) {
      const outcome ran =
          on_cpu(2, "%s --plugin \"$BUILD\"/tests/malformed-%s.so", COMMANDS[k], ENDINGS[i][0]);
      assert_contains(ran.printed, TEXT("malformed-%s.so", ENDINGS[i][0]));
      assert_contains(ran.printed, ENDINGS[i][1]);
    }
}

TEST(a_plug_in_runs_its_own_copy_of_the_library_or_else_the_programs) {
  if (!WM_CUDA) /* the program has no kernel library */
    skip();
  static const char COMMAND[] = "check smoke -i linked -o result.json --plugin \"$BUILD\"/tests";
  assert_case(on_cpu(0, "%s/own_library-linked.so", COMMAND), "linked", "skip", "own copy");
  const cJSON *const borrowed = case_with(on_cpu(0, "%s/own_library.so", COMMAND), "/linked/");
  assert_null(strstr(json_text(borrowed, "reason"), "own copy"));
  assert_true(*json_text(borrowed, "reason"));
}

/* ---- The registry, called directly ---- */

static int run_nothing(const wm_task *task) { return !task; }
static void generate_nothing(const wm_task *task) { (void)task; }
static bool refuse(wm_task *task, wm_error *error) { return !task && error; }

static wm_family_spec family_named(const char *name, const wm_axis_spec *axes) {
  return (wm_family_spec){
      sizeof(wm_family_spec),  name, .axes = axes, .describe = refuse, .generate = generate_nothing,
      .reference = run_nothing};
}

static const impl_entry *impl_in(const catalogue *known, const char *family, const char *name) {
  wm_error error;
  return find_impl(must(find_family(known, family, &error)), name);
}

TEST(records_of_other_versions_are_read_by_their_size) {
  catalogue known;
  catalogue_of_builtins(&known);
  wm_registry registry = {.known = &known};
  struct {
    wm_impl_spec impl;
    const void *later_field;
  } record = {{offsetof(wm_impl_spec, takes), "scan", "shorter", run_nothing, .takes = "rubbish"},
              NULL};
  wm_add_impl(&registry, &record.impl);
  record.impl = (wm_impl_spec){sizeof record, "scan", "longer", run_nothing, .context = &known};
  wm_add_impl(&registry, &record.impl);
  assert_false(registry.failed);
  assert_null(impl_in(&known, "scan", "shorter")->spec.takes);
  assert_ptr_equal(impl_in(&known, "scan", "longer")->spec.context, &known);

  const struct {
    wm_axis_spec axis;
    double later_field;
  } axes[3] = {{{sizeof *axes, "first", .high = 1}, 0}, {{sizeof *axes, "second", .high = 2}, 0}};
  const wm_family_spec family = family_named("wide", &axes[0].axis);
  wm_add_family(&registry, &family);
  assert_false(registry.failed);
  assert_near(known.families[known.count - 1].axes[1].high, 2, 0);

  record.impl.name = "newer";
  record.later_field = &known;
  wm_add_impl(&registry, &record.impl);
  assert_true(registry.failed);
  assert_contains(registry.error.text, "use a newer warpmark");
  catalogue_close(&known);
}

TEST(a_plug_in_shadows_a_built_in_that_was_added_later) {
  catalogue known;
  catalogue_of_builtins(&known);
  const wm_family_spec family = family_named("later", NULL);
  const wm_impl_spec impl = {sizeof impl, "scan", "later", .run = run_nothing};
  for (int built_in = 1; built_in >= 0; built_in--) {
    wm_registry registry = {.known = &known, .built_in = built_in};
    wm_add_family(&registry, &family);
    wm_add_impl(&registry, &impl);
    assert_false(registry.failed);
    assert_int_equal(impl_in(&known, "later", "reference")->built_in, built_in);
    assert_int_equal(impl_in(&known, "scan", "later")->built_in, built_in);
  }
  wm_registry second_plugin = {.known = &known};
  wm_add_impl(&second_plugin, &impl);
  assert_contains(second_plugin.error.text, "duplicate name: scan/later");
  catalogue_close(&known);
}

static int run_first(const wm_call *call) { return !call; }

TEST(contract_1_is_skipped_on_what_its_family_gained_later) {
  static const wm_axis_spec AXES[] = {
      {sizeof(wm_axis_spec), "type", .choices = "u32,f32", .opt_in = "f32"},
      {sizeof(wm_axis_spec), "batch", .initial = 1, .high = 9, .opt_in = "*"},
      {0}};
  static const wm_impl IMPLS[] = {{"grown", "old", run_first, .flags = 0}, {0}};
  catalogue known = {0};
  wm_registry registry = {.known = &known};
  const wm_family_spec family = family_named("grown", AXES);
  wm_error reason;
  wm_add_family(&registry, &family);
  assert_true(register_contract1(&registry, &(wm_plugin){1, IMPLS, NULL}, &reason));
  const wm_impl_spec *const old = &impl_in(&known, "grown", "old")->spec;
  assert_true(impl_takes(known.families, old, (const double[]){0, 1, 0, 5}, &reason));
  assert_false(impl_takes(known.families, old, (const double[]){1, 1, 0, 5}, &reason));
  assert_contains(reason.text, "type=f32 was added to grown later");
  assert_false(impl_takes(known.families, old, (const double[]){0, 2, 0, 5}, &reason));
  assert_contains(reason.text, "batch=2");
  catalogue_close(&known);
}

RUN_TESTS(T(each_hook_gets_its_own_records_context),
          T(an_implementation_runs_only_the_values_that_it_takes),
          T(a_misspelt_name_is_reported_with_the_valid_ones),
          T(a_plug_ins_locale_changes_no_number), T(a_plug_in_that_dies_while_it_loads_exits_2),
          T(a_plug_in_runs_its_own_copy_of_the_library_or_else_the_programs),
          T(records_of_other_versions_are_read_by_their_size),
          T(a_plug_in_shadows_a_built_in_that_was_added_later),
          T(contract_1_is_skipped_on_what_its_family_gained_later))
