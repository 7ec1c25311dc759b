/* The check suite on a GPU. It is the longest test, so it has a program to itself. */
#include "tests/common.h"

TEST(our_kernels_pass_the_edge_sizes_and_traps) {
  const outcome ran = on_gpu(0, "check -i classic,tuned --seed 2026 --require-gpu -o result.json");
  print_message("The check suite took %.0f s.\n", number_at(ran.json, "run.duration_s"));
  size_t ours = 0;
  FOR_EACH_CASE (item, ran) {
    if (is_ours(item) && !cJSON_IsTrue(at(item, "check.graph_replay")))
      fail_msg("%s was not replayed in a graph: %s", json_text(item, "id"),
               json_text(item, "reason"));
    ours += is_ours(item);
  }
  assert_true(ours > 1500);
}

TEST(the_peers_and_references_pass_them_too) {
  need_long_run();
  on_gpu(0, "check -i reference,cub,cusolver,lapack --seed 2026 --require-gpu");
}

RUN_TESTS(T(our_kernels_pass_the_edge_sizes_and_traps), T(the_peers_and_references_pass_them_too))
