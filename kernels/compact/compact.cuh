#pragma once

#include "kernels/common/algorithm.cuh"
#include "warpmark/compact.h"

namespace wm {

extern const Algorithm<wm_compact_args> COMPACT_CLASSIC, COMPACT_TUNED;

} // namespace wm
