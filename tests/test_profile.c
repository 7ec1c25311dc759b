/* Nsight Systems. test_idle_card.c has the tests that need a quiet machine. */
#include "tests/nsys.h"

TEST(a_missing_nsys_exits_4_and_says_how_to_get_it) {
  assert_contains(on_cpu(4, "profile --nsys ./nowhere").printed, "Install Nsight Systems");
  assert_contains(on_cpu(2, "profile --nsys true default").printed, "profile takes 1 to 32");
}

TEST(statistics_are_summed_by_range) {
  write_file("nsys", "#!/bin/sh\ncat <<E\n["
                     "{\"NVTX Range\":\":sample\",\"Kern Inst\":3,\"Total Time "
                     "(ns)\":3000,\"Kernel Name\":\"a(int)\"},"
                     "{\"NVTX Range\":\":sample\",\"Kern Inst\":6,\"Total Time "
                     "(ns)\":9000,\"Kernel Name\":\"void wm::<unnamed>::b<(int)2>(T1)\"},"
                     "{\"NVTX Range\":\":reset\",\"Kern Inst\":1,\"Total Time "
                     "(ns)\":99000,\"Kernel Name\":\"c()\"}]\nE\n");
  shell("chmod +x nsys");
  profile_sums sums;
  wm_error error;
  double launches = 0;
  assert_true(nsys_sums("./nsys", "report", "sample", &sums, &error));
  assert_near(sum_of(&sums, "sample", &launches), 12, 0);
  assert_near(launches, 9, 0);
  assert_string_equal(sums.longest_kernel, "b");
  sums_free(&sums);
}

/* It writes no colon before a range without a domain, and null for a kernel in no range. */
TEST(an_older_nsys_is_asked_by_the_older_name) {
  write_file("old", "#!/bin/sh\ncase $* in *=nvtxkernsum\\ *) ;;\n"
                    "*) echo 'ERROR: no such report'; exit $(cat code) ;; esac\n"
                    "echo '[{\"NVTX Range\":null,\"Kern Inst\":1,\"Total Time (ns)\":5},"
                    "{\"NVTX Range\":\"sample\",\"Kern Inst\":3,\"Total Time (ns)\":3000,"
                    "\"Kernel Name\":\"a(int)\"}]'\n");
  profile_sums sums;
  wm_error error;
  for (int code = 0; code <= 1; code++) {
    double launches = 0;
    shell("chmod +x old && echo %d >code", code);
    assert_true(nsys_sums("./old", "report", "sample", &sums, &error));
    assert_near(sum_of(&sums, "sample", &launches), 3, 0);
    assert_string_equal(sums.longest_kernel, "a");
    sums_free(&sums);
  }
  assert_false(nsys_sums("false", "report", "sample", &sums, &error));
  assert_contains(error.text, "found no kernels");
}

TEST(a_lone_report_has_no_number) {
  shell("mkdir one two && touch one/case.nsys-rep two/case.1.nsys-rep two/case.2.nsys-rep");
  assert_string_equal(kept(nsys_report("one", 1)), "one/case.nsys-rep");
  assert_null(nsys_report("one", 2));
  assert_string_equal(kept(nsys_report("two", 1)), "two/case.1.nsys-rep");
  assert_string_equal(kept(nsys_report("two", 2)), "two/case.2.nsys-rep");
  assert_null(nsys_report("two", 3));
}

TEST(profile_captures_three_calls_of_a_case) {
  const char *const nsys = need_nsys();
  const outcome ran = on_gpu(0, "profile -f eigen -i tuned -a n=512 -o '100%%h.nsys-rep'");
  assert_contains(ran.printed, "eigen.multisect");
  assert_contains(ran.printed, "nsys-ui '100%h.nsys-rep'");
  assert_contains(ran.printed, "-k multisect ");
  profile_sums sums;
  wm_error error;
  double launches = 0;
  assert_true(nsys_sums(nsys, "100%h.nsys-rep", "sample", &sums, &error));
  sum_of(&sums, "eigen.grid", &launches);
  assert_near(launches, 3, 0);
  sums_free(&sums);
}

RUN_TESTS(T(a_missing_nsys_exits_4_and_says_how_to_get_it), T(statistics_are_summed_by_range),
          T(an_older_nsys_is_asked_by_the_older_name), T(a_lone_report_has_no_number),
          T(profile_captures_three_calls_of_a_case))
