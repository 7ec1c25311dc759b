/* ab and bisect, on builds of a host plug-in. The factors are large and the thresholds wide, since
 * other tests share the cores. */
#include "tests/common.h"

#define CASES "-f tunable -a n=2000,4000 --threshold 400 --allow-cpu"

static void must_run(const char *command) {
  const outcome ran = shell("%s", command);
  if (ran.code != 0)
    fail_msg("%s\n%s", command, ran.printed);
}

/* Makes old.so, slow.so, whose second case is slower, and wrong.so, once. */
static void build_plugins(void) {
  need_program("cc");
  must_run("build() { [ -e $1.so ] || cc -shared -fPIC -I\"$SOURCE/include\" $2 "
           "\"$SOURCE/tests/plugins/tunable.c\" -o $1.so; } && build old && "
           "build slow '-DBUILT_FACTOR=50 -DBUILT_N=4000' && build wrong -DBUILT_WRONG=1");
}

static outcome read_result(const char *path) { return shell("cp %s result.json", path); }

static int rounds_of(outcome result, const char *id_part) {
  return cJSON_GetArraySize(at(case_with(result, id_part), "time.rounds_us"));
}

/* ---- ab ---- */

TEST(ab_gives_more_rounds_only_to_the_open_case) {
  build_plugins();
  const char *const text = on_cpu(3, "ab old.so slow.so " CASES " -o out").printed;
  assert_contains(text, "Regression: 1 slower, 1 unchanged.");
  assert_contains(text, "the build of plug-in slow.so");
  assert_contains(text, "Interval");
  const outcome before = read_result("out/old.json");
  const outcome after = read_result("out/new.json");
  assert_int_equal(count_cases(after, "tunable/", "pass"), 2);
  assert_true(rounds_of(after, "n=4000") >= 6);
  assert_true(rounds_of(after, "n=2000") < rounds_of(after, "n=4000"));
  assert_int_equal(rounds_of(before, "n=4000"), rounds_of(after, "n=4000"));
  assert_string_equal(text_at(before.json, "run.plugins.0.name"), "old.so");
  assert_string_not_equal(text_at(before.json, "run.plugins.0.digest"),
                          text_at(after.json, "run.plugins.0.digest"));
  on_cpu(3, "compare out/old.json out/new.json --threshold 400");
}

TEST(ab_has_an_exit_code_for_each_outcome) {
  build_plugins();
  const outcome same = on_cpu(0, "ab old.so old.so " CASES " --rounds 4 -o result.json");
  assert_true(rounds_of(same, "n=2000") >= 4);
  assert_non_null(read_file("result-old.json", NULL));
  assert_contains(on_cpu(0, "ab slow.so old.so " CASES).printed, "1 faster");
  assert_contains(on_cpu(1, "ab old.so wrong.so " CASES).printed, "reproduce: ");
  assert_contains(on_cpu(0, "ab wrong.so old.so " CASES).printed, "2 mended");
  const char *const table =
      on_cpu(3, "ab old.so slow.so " CASES " --format markdown 2>/dev/null").printed;
  assert_memory_equal(table, "### ", 4);
  assert_contains(table, "| slower | tunable/host/n=4000 |");
  assert_null(strstr(table, "results/runs"));
}

TEST(ab_refuses_what_it_cannot_compare) {
  build_plugins();
  write_file("text.so", "no library");
  assert_contains(on_cpu(4, "ab old.so slow.so -f tunable").printed, "a GPU is required");
  assert_contains(on_cpu(2, "ab old.so none.so " CASES).printed, "none.so: ");
  assert_contains(on_cpu(2, "ab old.so text.so " CASES).printed, "plug-in text.so");
  assert_contains(on_cpu(2, "ab old.so $BUILD/warpmark " CASES).printed, "two of a kind");
  assert_contains(on_cpu(2, "ab /bin/false $BUILD/warpmark " CASES).printed, "no warpmark program");
  assert_contains(on_cpu(2, "ab $BUILD/warpmark $BUILD/warpmark " CASES).printed, "tunable");
  assert_contains(on_cpu(2, "ab old.so old.so " CASES " --threshold sort=5").printed,
                  "matches no case");
  assert_contains(on_cpu(4, "ab old.so old.so " CASES " -o /dev/null").printed, "two results");
}

/* The stand-ins know only `run`, as the first release does, and note when they start and end. */
TEST(ab_runs_two_programs_in_turns_and_never_together) {
  build_plugins();
  static const char SCRIPT[] =
      "#!/bin/sh\n[ $1 = --version ] && exec warpmark --version\n"
      "[ $1 = run ] || exit 2\nprintf %s >>turns\n"
      "TUNABLE_N=4000 TUNABLE_FACTOR=%d warpmark \"$@\" && printf . >>turns\n";
  write_file("before", TEXT(SCRIPT, "a", 1));
  write_file("after", TEXT(SCRIPT, "b", 50));
  must_run("chmod +x before after");
  const outcome ran = on_cpu(3, "ab before after --plugin old.so -i host " CASES " -o result.json");
  assert_memory_equal(read_file("turns", NULL), "a.b.b.a.a.b.b.a.a.b.b.a.", 24);
  assert_true(rounds_of(ran, "n=2000") < rounds_of(ran, "n=4000"));
  assert_true(cJSON_IsTrue(at(ran.json, "run.complete")));
}

/* Later rounds name their cases in a suite, which must not repeat what a file or a shape decides.
 */
TEST(ab_runs_programs_again_on_files_shapes_and_knobs) {
  write_npy("in.npy", "<u4", "(2,)", (const uint32_t[]){1, 2}, 2 * sizeof(uint32_t));
  static const char *const SELECTIONS[] = {
      "-f scan -i reference --input in.npy",
      "--plugin $BUILD/tests/shaped.so -f soft -i reference -a rows,cols=4x8",
      "--plugin $BUILD/tests/shaped.so -f product -i reference -a m,n,k=2x3x4",
      "--plugin $BUILD/tests/knobs.so -f negate -i many -a n=9 --knob threads=64"};
  for (size_t i = 0; i < COUNT_OF(SELECTIONS); i++) {
    const outcome ran = on_cpu(
        0, "ab $BUILD/warpmark $BUILD/warpmark %s --allow-cpu --threshold 1e6 -o result.json",
        SELECTIONS[i]);
    assert_int_equal(rounds_of(ran, "n="), 3);
  }
}

/* ---- bisect ---- */

/* A repository with a commit for each word, tagged c0, c1 and so on. The build copies the plug-in
 * that the word names, so any other word does not build. The user has work under way in it. */
static void make_repository(const char *folder, const char *words) {
  build_plugins();
  need_program("git");
  must_run(
      TEXT("git init -q %s && cd %s && git config user.name test && git config user.email "
           "test@example.invalid && i=0 && for word in %s; do echo $word >which; echo $i >count; "
           "git add -A && git commit -qm \"Commit $i\" && git tag c$i; i=$((i + 1)); done && "
           "echo staged >count && git add count && echo edited >which && echo new >untracked",
           folder, folder, words));
}

static const char *state_of(const char *folder) {
  return shell(
             "cd %s && git status --porcelain --branch && git worktree list && git for-each-ref && "
             "cat count which && ls -A . ../temporary",
             folder)
      .printed;
}

#define BISECT "TMPDIR=$PWD/../temporary PLUGINS=$PWD/.. warpmark bisect "
#define BUILT "--build 'cp $PLUGINS/$(cat which).so made.so' --plugin made.so " CASES

/* Requires the exit code, and that nothing of the user's has changed. */
static const char *in_repository(int code, const char *folder, const char *command) {
  must_run("mkdir -p temporary");
  const char *const before = state_of(folder);
  const outcome ran = shell("cd %s && %s", folder, command);
  if (ran.code != code)
    fail_msg("exit code %d, expected %d\n%s", ran.code, code, ran.printed);
  assert_string_equal(state_of(folder), before);
  return ran.printed;
}

static void assert_names(const char *folder, const char *ends, const char *tag) {
  in_repository(0, folder, TEXT(BISECT "%s " BUILT " >../found", ends));
  const char *const expected = shell("git -C %s rev-parse %s", folder, tag).printed;
  assert_string_equal(shell("tail -n 1 found").printed, expected);
}

TEST(bisect_finds_a_slowdown_past_commits_that_cannot_be_judged) {
  make_repository("slower", "old old wrong broken broken old old slow slow");
  assert_names("slower", "c0 HEAD", "c7");
  assert_names("slower", "c6 c7", "c7");
  assert_names("slower", "c0 c2", "c2");
}

TEST(bisect_names_no_commit_without_proof) {
  make_repository("unclear", "old old broken slow");
  assert_contains(in_repository(4, "unclear", BISECT "c0 c3 " BUILT), "is any of");
  assert_contains(in_repository(2, "unclear", BISECT "c0 c1 " BUILT), "no case that passes at c0");
  assert_contains(in_repository(2, "unclear", BISECT "c0 c2 " BUILT), "broken.so");
  assert_contains(in_repository(2, "unclear", BISECT "c3 c0 " BUILT), "the good commit first");
  assert_contains(in_repository(2, "unclear", BISECT "c0 c9 " BUILT), "'c9' is no commit");
  assert_contains(in_repository(2, "unclear", BISECT "c0 c3 --build true --plugin x.so"),
                  "did not make x.so");
  assert_contains(in_repository(2, "unclear", BISECT "c0 c3 --build true"),
                  "--plugin LIB or --program");
  /* A build that is slow only the first time leads the search to a commit that is not to blame. */
  assert_contains(in_repository(4, "unclear",
                                BISECT "c0 c1 --plugin made.so " CASES " --build 'w=old; "
                                       "[ $(cat count) = 1 ] && mkdir $PLUGINS/once && w=slow; "
                                       "cp $PLUGINS/$w.so made.so'"),
                  "not shown to be worse than its parent");
}

TEST(bisect_tidies_up_after_a_signal) {
  make_repository("stopped", "old slow");
  const char *const text = in_repository(
      128 + 15, "stopped", BISECT "c0 c1 --plugin made.so --build 'kill $PPID; sleep 60'; exit $?");
  assert_contains(text, "the work trees are removed");
}

TEST(bisect_builds_programs_too_and_ignores_a_hooks_variables) {
  make_repository("programs", "1 1 50 50");
  write_file("template", "#!/bin/sh\nTUNABLE_FACTOR=WHICH exec warpmark \"$@\"\n");
  in_repository(0, "programs",
                "GIT_DIR=$PWD/.git GIT_WORK_TREE=$PWD " BISECT
                "c0 c3 --program tool --plugin ../old.so "
                "-i host " CASES " --build 'sed s/WHICH/$(cat which)/ $PLUGINS/template >tool; "
                "chmod +x tool' >../found");
  assert_contains(read_file("found", NULL), shell("git -C programs rev-parse c2").printed);
}

RUN_TESTS(T(ab_gives_more_rounds_only_to_the_open_case), T(ab_has_an_exit_code_for_each_outcome),
          T(ab_refuses_what_it_cannot_compare), T(ab_runs_two_programs_in_turns_and_never_together),
          T(ab_runs_programs_again_on_files_shapes_and_knobs),
          T(bisect_finds_a_slowdown_past_commits_that_cannot_be_judged),
          T(bisect_names_no_commit_without_proof), T(bisect_tidies_up_after_a_signal),
          T(bisect_builds_programs_too_and_ignores_a_hooks_variables))
