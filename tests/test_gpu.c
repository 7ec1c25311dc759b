/* The program on a GPU. */
#include "tests/common.h"

#define FAULTS "--plugin \"$BUILD/tests/device_faults.so\" -f scan -a type=u32"

/* One of CUB's two segmented sorts waits for its stream, and where they are about as fast, each
 * round may choose another. The result must then say that it left a round out. */
static void assert_timed_in_two_rounds(const cJSON *item) {
  const char *const id = json_text(item, "id");
  bool left_one_out = false;
  if (strstr(id, "segsort/cub/"))
    for (const cJSON *mark = at(item, "time.warnings.0"); mark; mark = mark->next)
      left_one_out |= strstr(mark->valuestring, "fewer rounds") != NULL;
  else
    assert_string_equal(text_at(item, "time.method"), "gated");
  const int rounds = cJSON_GetArraySize(at(item, "time.rounds_us"));
  if (rounds != (left_one_out ? 1 : 2))
    fail_msg("%s has %d rounds", id, rounds);
}

TEST(a_run_records_times_launches_ranges_and_ceilings) {
  const outcome ran = on_gpu(0, "run smoke -i classic,tuned,cub --rounds 2 -o result.json");
  assert_true(number_at(ran.json, "ceilings.copy_gbps") > 0 &&
              number_at(ran.json, "ceilings.read_gbps") > 0 &&
              number_at(ran.json, "ceilings.launch_us") > 0);
  assert_true(number_at(ran.json, "ceilings.tick_us") > 0);
  assert_null(strstr(ran.printed, "No GPU code ran"));
  FOR_EACH_CASE (item, ran) {
    assert_timed_in_two_rounds(item);
    assert_true(number_at(item, "kernels.0.registers") > 0 &&
                number_at(item, "kernels.0.occupancy") > 0);
    double kernels_us = 0;
    for (const cJSON *kernel = at(item, "kernels.0"); kernel; kernel = kernel->next)
      kernels_us += json_number(kernel, "gpu_us");
    if (is_ours(item)) {
      assert_string_equal(text_at(item, "ranges.0.name"), json_text(item, "family"));
      assert_near(number_at(item, "ranges.0.gpu_us"), kernels_us, 0.01);
    }
  }
}

TEST(a_launch_of_known_shape_is_recorded_as_it_is) {
  const cJSON *const item = case_with(
      on_gpu(0, "run " FAULTS " -i annotated -a n=4 --cache warm -o result.json"), "annotated");
  assert_string_equal(text_at(item, "kernels.0.name"), "uses_local_memory");
  assert_true(number_at(item, "kernels.0.grid.0") == 3 &&
              number_at(item, "kernels.0.grid.1") == 2 &&
              number_at(item, "kernels.0.block.0") == 96);
  assert_near(number_at(item, "kernels.0.shared_bytes"), 40 << 10, 0);
  assert_near(number_at(item, "kernels.0.local_bytes"), 256, 0);
  assert_string_equal(text_at(item, "kernels.0.occupancy_limit"), "shared memory");
  assert_string_equal(text_at(item, "kernels.1.range"), "inner");
  assert_near(number_at(item, "ranges.1.parent"), 0, 0);
  assert_true(number_at(item, "ranges.1.gpu_us") >= 198 &&
              number_at(item, "time.median_us") >= 198);
  assert_true(number_at(item, "ranges.0.gpu_us") > number_at(item, "ranges.1.gpu_us"));
}

TEST(each_planted_fault_is_caught_on_the_device) {
  const outcome ran = on_gpu(1,
                             "run " FAULTS " -a n=1000 -i "
                             "%s,default_stream,side_stream,slow_side_stream,"
                             "unjoined,joined,synchronises,bad_launch -o result.json",
                             PLANTED_NAMES);
  assert_planted_faults_caught(ran);
  assert_case(ran, "default_stream", "fail", "work on another stream");
  assert_case(ran, "side_stream", "fail", "work on another stream");
  assert_case(ran, "slow_side_stream", "fail", "after the caller's stream had finished");
  assert_case(ran, "unjoined", "fail", "work on another stream");
  assert_case(ran, "joined", "pass", "");
  assert_case(ran, "bad_launch", "fail", "returned cudaErrorInvalid");
  assert_string_equal(text_at(case_with(ran, "/synchronises/"), "time.method"), "ungated");
}

TEST(a_sticky_error_or_stuck_kernel_costs_that_case_alone) {
  const outcome ran = on_gpu(
      1, "check smoke " FAULTS " -a n=0 -i illegal_address,hangs,right --timeout 1 -o result.json");
  assert_case(ran, "illegal_address", "crash", "illegal");
  assert_case(ran, "hangs", "timeout", "no progress");
  assert_case(ran, "right", "pass", "");
}

TEST(the_examples_pass) {
  const outcome ran = on_gpu(0, "check --plugin \"$BUILD/tests/my_scan.so\" --plugin "
                                "\"$BUILD/tests/stencil-gpu.so\" -i mine,naive -o result.json");
  assert_true(count_cases(ran, "scan/mine/type=u32", "pass") > 50 &&
              count_cases(ran, "stencil/naive/", "pass") > 40);
}

TEST(the_library_examples_print_their_known_answers) {
  need_gpu();
  assert_contains(shell("\"$BUILD/tests/contact_loop\"").printed,
                  "step 3: 1000 contacts; 3000 lost, 0 found, 1000 persisting");
  assert_contains(shell("\"$BUILD/tests/tile_list\"").printed,
                  "room for 2000: 2000 tiles, all written");
  assert_contains(shell("\"$BUILD/tests/lowest_eigenvalues\"").printed, "4: 4.5000");
  assert_contains(shell("\"$BUILD/tests/lanczos_modes\"").printed,
                  "4 of 4 modes match the closed form");
}

/* Whether the error is small enough depends on the card being idle, so only the record is checked.
 */
TEST(calibrate_reports_three_durations) {
  need_gpu();
  const outcome ran = shell("warpmark calibrate -o result.json");
  assert_true(ran.code == 0 || ran.code == 4);
  assert_near(number_at(ran.json, "calibration.points.2.known_us"), 1000, 0);
  assert_true(number_at(ran.json, "calibration.points.2.measured_us") >= 1000 &&
              number_at(ran.json, "calibration.overhead_us") > 0);
}

TEST(a_bad_device_or_a_case_too_large_is_reported) {
  assert_contains(on_gpu(2, "run smoke --device 999 -o result.json").printed, "numbered 0 to");
  assert_contains(on_gpu(0, "check smoke -f scan -i tuned -a n=2^37").printed, "of device memory");
}

RUN_TESTS(T(a_run_records_times_launches_ranges_and_ceilings),
          T(a_launch_of_known_shape_is_recorded_as_it_is),
          T(each_planted_fault_is_caught_on_the_device),
          T(a_sticky_error_or_stuck_kernel_costs_that_case_alone), T(the_examples_pass),
          T(the_library_examples_print_their_known_answers), T(calibrate_reports_three_durations),
          T(a_bad_device_or_a_case_too_large_is_reported))
