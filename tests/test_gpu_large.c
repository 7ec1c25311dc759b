/* Inputs of gigabytes on a GPU. They take long, so they have a program to themselves. */
#include "tests/common.h"

/* The check suite stops short of the sizes at which these take their last tile shapes. */
TEST(the_largest_tiles_pass) {
  const outcome ran =
      on_gpu(0, "check smoke -f sort,contacts -i tuned -a n=10500007 -a offset=1 -o result.json");
  assert_int_equal(count_cases(ran, "/tuned/", "pass"), 3);
}

TEST(scans_count_past_31_and_32_bits) {
  const outcome ran = on_gpu(0, "check large -f scan -i classic,tuned -o result.json");
  if (count_cases(ran, "", "skip")) /* the card or the host is too small */
    skip();
  assert_int_equal(count_cases(ran, "n=4294979641", "pass"), 2);
}

RUN_TESTS(T(scans_count_past_31_and_32_bits), T(the_largest_tiles_pass))
