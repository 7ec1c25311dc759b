// Prefix sums in two steps: one sums each chunk, and in the other a block adds the chunks before
// its own and scans that. wm_scan cannot serve, since these must be skippable and widen to 64 bits.
#pragma once

#include "kernels/device/block.cuh"
#include "kernels/pairs/pairs.cuh"

namespace wm {

// One block's share of `count` values and of the total that follows them.
struct Chunks {
  static constexpr int THREADS = pairs_tuning::THREADS;
  static constexpr int ITEMS = 4;
  static constexpr uint32_t TILE = THREADS * ITEMS;
  uint32_t count;
  uint32_t length;

  // There may be fewer than `most`. Those past the end are empty.
  Chunks(uint64_t values, uint32_t most)
      : count(static_cast<uint32_t>(values)),
        length(TILE * grid_for(values + 1, uint64_t{TILE} * most)) {}

  unsigned blocks() const { return grid_for(uint64_t{count} + 1, length); }
};

struct SumAndLargest {
  uint64_t sum;
  uint64_t largest;
};

struct AddAndKeepLarger {
  __device__ __forceinline__ SumAndLargest operator()(SumAndLargest a, SumAndLargest b) const {
    return {a.sum + b.sum, a.largest > b.largest ? a.largest : b.largest};
  }
};

// Stores the sum of a chunk. Every thread of the block gets it too.
__device__ __forceinline__ SumAndLargest sum_chunk(Chunks chunks, uint32_t chunk,
                                                   const uint32_t *values, uint64_t *chunk_sums) {
  const AddAndKeepLarger combine;
  const uint32_t end = min(chunk * chunks.length + chunks.length, chunks.count);
  SumAndLargest own = {};
#pragma unroll 4
  for (uint32_t i = chunk * chunks.length + threadIdx.x; i < end; i += Chunks::THREADS)
    own = combine(own, {values[i], values[i]});
  const SumAndLargest all = block_scan<Chunks::THREADS>(own, combine).total;
  if (threadIdx.x == 0)
    chunk_sums[chunk] = all.sum;
  return all;
}

// Writes a chunk of the count + 1 exclusive sums. They may replace the values.
template <typename Sum>
__device__ __forceinline__ void scan_chunk(Chunks chunks, uint32_t chunk, const uint32_t *values,
                                           const uint64_t *chunk_sums, Sum *sums) {
  Sum earlier = 0;
  for (uint32_t before = threadIdx.x; before < chunk; before += Chunks::THREADS)
    earlier += static_cast<Sum>(chunk_sums[before]);
  earlier = block_scan<Chunks::THREADS>(earlier).total;

  for (uint32_t tile = 0; tile < chunks.length; tile += Chunks::TILE) {
    const uint32_t first = chunk * chunks.length + tile + threadIdx.x * Chunks::ITEMS;
    uint32_t own[Chunks::ITEMS];
    Sum own_sum = 0;
#pragma unroll
    for (int i = 0; i < Chunks::ITEMS; i++) {
      own[i] = first + i < chunks.count ? values[first + i] : 0;
      own_sum += own[i];
    }
    __syncthreads();
    const Scanned<Sum> scanned = block_scan<Chunks::THREADS>(own_sum);
    Sum running = earlier + scanned.before;
#pragma unroll
    for (int i = 0; i < Chunks::ITEMS; i++) {
      if (first + i <= chunks.count)
        sums[first + i] = running;
      running += own[i];
    }
    earlier += scanned.total;
  }
}

} // namespace wm
