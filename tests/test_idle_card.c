/* The tests with a real profiler that need a quiet machine. tests/run.sh lets nothing else use the
 * card meanwhile. */
#include "tests/nsys.h"

/* ---- Nsight Compute ---- */

static outcome count_on_gpu(const char *selection) {
  const outcome ran = on_gpu(0, "run %s --counters -o result.json", selection);
  if (strstr(ran.printed, "cannot run ncu") || strstr(ran.printed, "ERR_NVGPUCTRPERM"))
    skip();
  FOR_EACH_CASE (item, ran)
    if (at(item, "counter_error"))
      fail_msg("%s: %s", text_at(item, "id"), text_at(item, "counter_error"));
  return ran;
}

/* A stencil without neighbours is a copy. */
TEST(a_large_copy_moves_its_bytes_through_dram) {
  const outcome ran = count_on_gpu(
      "--plugin $BUILD/tests/stencil-gpu.so -f stencil -i naive -a radius=0 -a n=2^28");
  const double least_bytes = 2 * 0x1p28 * sizeof(float);
  assert_near(number_at(ran.json, "cases.0.kernels.0.counters.dram_bytes"), least_bytes,
              0.05 * least_bytes);
}

/* Its launches overlap, and it keeps state in its workspace from step to step. */
TEST(a_pipeline_is_counted_launch_by_launch) {
  const outcome ran = count_on_gpu("-f contacts -i tuned -a n=2^17,2^20");
  size_t count = 0;
  FOR_EACH_CASE (item, ran)
    for (const cJSON *launch = at(item, "kernels.0"); launch; launch = launch->next, count++) {
      const double achieved = number_at(launch, "counters.achieved_occupancy");
      assert_true(achieved > 0 && achieved <= number_at(launch, "occupancy") + 0.1);
      assert_non_null(at(launch, "counters.busiest_unit"));
      assert_non_null(at(launch, "counters.stall_reason"));
    }
  assert_true(count > 4);
}

/* ---- Nsight Systems ---- */

static void write_pipelines(unsigned contacts, unsigned atoms, unsigned rows) {
  write_file("pipelines.json", TEXT("{\"sweeps\":[{\"family\":\"contacts\",\"axes\":{\"n\":%u}},"
                                    "{\"family\":\"neighbors\",\"axes\":{\"n\":%u}},"
                                    "{\"family\":\"eigen\",\"axes\":{\"n\":%u}}]}",
                                    contacts, atoms, rows));
}

TEST(plain_nsys_shows_cases_stages_and_phases) {
  const char *const nsys = need_nsys();
  write_pipelines(1 << 14, 3000, 2048);
  const outcome ran =
      shell("'%s' profile -o plain warpmark run pipelines.json -i tuned -o result.json", nsys);
  assert_string_equal(text_at(ran.json, "run.profiler"), "Nsight Systems");
  assert_int_equal(count_cases(ran, "/tuned/", "pass"), 3);
  assert_string_equal(text_at(ran.json, "cases.0.time.method"), "ungated");
  profile_sums sums;
  wm_error error;
  double in_cases = 0, in_warm_up = 0, in_samples = 0, in_phase = 0;
  if (!nsys_sums(nsys, "plain.nsys-rep", "sample", &sums, &error))
    fail_msg("%s\nThe capture had printed:\n%s", error.text, ran.printed);
  FOR_EACH_CASE (item, ran) {
    double launches = 0;
    sum_of(&sums, text_at(item, "id"), &launches);
    in_cases += launches;
  }
  sum_of(&sums, "warm-up", &in_warm_up);
  sum_of(&sums, "sample", &in_samples);
  sum_of(&sums, "eigen.grid", &in_phase);
  assert_true(in_phase > 0 && in_cases >= in_warm_up + in_samples);
  sums_free(&sums);
}

/* A plain capture would not do: it also holds a pipeline's earlier steps, which do other work. A
 * chained launch's time varies by more than the tolerance, so three calls would not do either. */
TEST(range_times_agree_with_nsys) {
  enum { CALLS = 100 };
  const char *const nsys = need_nsys();
  write_pipelines(1 << 22, 1000000, 8192);
  const outcome ours = on_gpu(0, "run pipelines.json -i tuned -o result.json");
  on_gpu(0, "profile pipelines.json -i tuned --calls %d -o theirs", CALLS);
  size_t number = 0, compared = 0, apart = 0;
  FOR_EACH_CASE (item, ours) {
    profile_sums sums;
    wm_error error;
    double launches = 0;
    assert_true(nsys_sums(nsys, TEXT("theirs.%zu.nsys-rep", ++number), "sample", &sums, &error));
    sum_of(&sums, text_at(item, "id"), &launches);
    for (const cJSON *range = at(item, "ranges.0"); range; range = range->next, compared++) {
      const double us = sum_of(&sums, text_at(range, "name"), &launches) / CALLS,
                   own = number_at(range, "gpu_us");
      print_message("%-18s %8.1f µs, nsys %8.1f\n", text_at(range, "name"), own, us);
      assert_near(launches, CALLS * number_at(range, "launches"), 0);
      apart += fabs(own - us) <= fmax(0.05 * us, 2) ? 0 : 1;
    }
    sums_free(&sums);
  }
  assert_in_range(compared, 12, 20);
  assert_int_equal(apart, 0);
}

RUN_TESTS(T(a_large_copy_moves_its_bytes_through_dram), T(a_pipeline_is_counted_launch_by_launch),
          T(plain_nsys_shows_cases_stages_and_phases), T(range_times_agree_with_nsys))
