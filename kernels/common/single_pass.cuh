// The host side of a kernel that has one block for each tile and looks back.
#pragma once

#include <algorithm>

#include "kernels/common/lookback.cuh"
#include "kernels/common/tuning.cuh"

namespace wm {

// Suits both rows of the tuning table, so that the query needs no device.
template <typename ForHopper, typename ForOthers> size_t single_pass_bytes(uint64_t input_bytes) {
  return layout_bytes<LookBack>(
      std::max(ForHopper::most_tiles(input_bytes), ForOthers::most_tiles(input_bytes)));
}

// Calls start(shape, tiles, look_back) to launch the kernel.
template <typename ForHopper, typename ForOthers, typename Start>
wm_status single_pass(uint64_t input_bytes, wm_workspace workspace, Start start) {
  if (workspace.bytes < single_pass_bytes<ForHopper, ForOthers>(input_bytes) || !workspace.memory)
    return WM_ERROR_WORKSPACE;
  const auto with_shape = [&](auto shape) {
    const unsigned tiles = grid_for(input_bytes, shape.SIZE);
    Carver carver(workspace);
    start(shape, tiles, LookBack(carver, tiles));
    return launch_status();
  };
  return current_card().hopper ? ForHopper::choose(input_bytes, with_shape)
                               : ForOthers::choose(input_bytes, with_shape);
}

} // namespace wm
