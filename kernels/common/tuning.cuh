// Every tuning constant, by architecture. Ampere and Ada cards take the portable row, whose tiles
// fit in Turing's 64 KB of shared memory.
#pragma once

#include "kernels/common/launch.cuh"

namespace wm {

// A tile of THREADS * CHUNKS 16-byte chunks. A thread owns CHUNKS adjacent ones; an odd number
// keeps its shared-memory accesses free of bank conflicts.
template <int THREADS_, int CHUNKS_, bool PREFETCH_ = true> struct Shape {
  static constexpr bool PREFETCH = PREFETCH_;
  static constexpr int THREADS = THREADS_, CHUNKS = CHUNKS_;
  static constexpr uint32_t BYTES = THREADS * CHUNKS * 16;
};

// Inputs of up to SMALL_KB take the first shape, of up to MEDIUM_KB the second, others the third.
template <typename Small_, uint64_t SMALL_KB, typename Medium_, uint64_t MEDIUM_KB, typename Large_>
struct Ladder {
  template <typename Use> static auto choose(uint64_t bytes, Use use) {
    if (bytes <= SMALL_KB << 10)
      return use(Small_{});
    return bytes <= MEDIUM_KB << 10 ? use(Medium_{}) : use(Large_{});
  }
  // At least the number of tiles for any input of up to `bytes`.
  static uint64_t most_tiles(uint64_t bytes) {
    const auto tiles = [=](uint64_t limit, uint64_t tile) {
      return ceil_div(bytes < limit ? bytes : limit, tile);
    };
    return tiles(SMALL_KB << 10, Small_::BYTES) + tiles(MEDIUM_KB << 10, Medium_::BYTES) +
           tiles(bytes, Large_::BYTES);
  }
};

struct Hopper {
  using Scan = Ladder<Shape<256, 1>, 512, Shape<256, 5>, 4096, Shape<128, 27>>;
};

struct Portable {
  using Scan = Ladder<Shape<256, 1>, 256, Shape<256, 3>, 2048, Shape<256, 5>>;
};

// Whether the current device has Hopper's shared memory and runs code that was compiled for it.
bool runs_hopper_code();

template <typename Use> auto with_tuning(Use use) {
  return runs_hopper_code() ? use(Hopper{}) : use(Portable{});
}

// A workspace size that suits every row, so that the query needs no device.
template <typename Size> size_t most_over_tunings(Size size) {
  const size_t hopper = size(Hopper{}), portable = size(Portable{});
  return hopper > portable ? hopper : portable;
}

// Launches a kernel whose dynamic shared memory may exceed the default limit.
template <typename... Params, typename... Args>
void launch_shared(void (*kernel)(Params...), unsigned blocks, int threads, uint32_t shared_bytes,
                   cudaStream_t stream, Args... args) {
  if (shared_bytes > 32 << 10)
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         static_cast<int>(shared_bytes));
  kernel<<<blocks, threads, shared_bytes, stream>>>(args...);
}

} // namespace wm
