/* A tile list that starts too small, grows to the true count and retries. The atoms lie on a line
 * through a periodic box, so each block meets itself and the next. */
#include <warpmark/neighbors.h>

#include "common.h"

enum { BLOCKS = 1000, ATOMS = BLOCKS * WM_BLOCK_ATOMS };

int main(void) {
  static float positions[ATOMS][4];
  for (int i = 0; i < ATOMS; i++)
    positions[i][0] = (float)i / 16;
  const float box[9] = {ATOMS / 16.0F, 0, 0, 0, 5, 0, 0, 0, 5};

  const wm_workspace workspace =
      new_workspace(wm_neighbors_workspace_bytes(WM_TUNED, WM_F32, ATOMS), NULL);
  wm_neighbors_args args = {.type = WM_F32,
                            .n = ATOMS,
                            .cutoff = 1,
                            .y_end = WM_ALL_BLOCKS,
                            .positions = on_device(positions, sizeof positions),
                            .box = on_device(box, sizeof box),
                            .centers = on_device(NULL, BLOCKS * sizeof positions[0]),
                            .extents = on_device(NULL, BLOCKS * sizeof positions[0]),
                            .result = on_device(NULL, sizeof(wm_neighbors_result))};
  wm_neighbors_result result = {.tiles = 100};
  do {
    CHECK(cudaFree(args.tiles));
    CHECK(cudaFree(args.flags));
    args.capacity = result.tiles;
    args.tiles = on_device(NULL, args.capacity * sizeof *args.tiles);
    args.flags = on_device(NULL, args.capacity * sizeof *args.flags);
    CHECK(wm_neighbors(WM_TUNED, &args, workspace, NULL));
    CHECK(cudaMemcpy(&result, args.result, sizeof result, cudaMemcpyDefault));
    printf("room for %ju: %ju tiles, %s\n", (uintmax_t)args.capacity, (uintmax_t)result.tiles,
           result.status ? "not all written" : "all written");
  } while (result.status == WM_FAULT_FULL);
  return result.status != 0;
}
