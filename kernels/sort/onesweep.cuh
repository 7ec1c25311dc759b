// A radix sort of many tiles, after Adinets and Merrill's Onesweep. One launch counts every digit
// of every key; then each pass reads and writes the pairs once, and tiles look back for each
// digit's offset. A pass whose digit is the same in all keys does nothing. The count may be in
// device memory.
//
// Bound by its scattered writes: each tile writes 256 short runs, so large inputs want large tiles.
// A block takes its tile from a counter and waits only for lower tiles, which are running or done.
// The look-back is over 256 integers a tile, which need no fixed order, so it reads rows of them
// and stops at the first finished one, where lookback.cuh reads a tree of single values.
#pragma once

#include <algorithm>

#include "kernels/common/stage.cuh"
#include "kernels/common/tuning.cuh"
#include "kernels/sort/radix_tile.cuh"

namespace wm {

// A status word has a 30-bit count, so a pass runs in portions of fewer keys than that.
constexpr int COUNT_BITS = 30, MAX_PASSES = 8, MAX_PORTIONS = 5;
template <typename S> constexpr uint32_t PORTION_TILES = ((1U << COUNT_BITS) - 1) / S::SIZE;

template <typename S> __host__ __device__ uint64_t portion_tiles(uint64_t n, uint32_t portion) {
  const uint64_t tiles = ceil_div(n, S::SIZE),
                 before = static_cast<uint64_t>(portion) * PORTION_TILES<S>;
  if (tiles <= before)
    return 0;
  return tiles - before < PORTION_TILES<S> ? tiles - before : PORTION_TILES<S>;
}

// What lasts between launches. Each call leaves `counts` and the counters at zero.
struct SweepState {
  uint32_t counts[MAX_PASSES][RADIX];
  uint32_t starts[MAX_PORTIONS + 1][MAX_PASSES][RADIX];
  uint32_t counted_blocks, active_passes;
  uint32_t tickets[2]; // launches alternate, since two may be alive
};

template <typename Key> struct Sweep {
  uint32_t most_n;
  const uint64_t *device_n; // optional; it must not change during the call
  uint32_t begin_bit, end_bit;
  const Key *keys;
  const uint32_t *values; // null for each key's position
  Pairs<Key> sorted, spare;
  SweepState *state;
  uint32_t *status; // RADIX words for each tile

  __device__ uint32_t n() const {
    return device_n ? static_cast<uint32_t>(min(*device_n, static_cast<uint64_t>(most_n))) : most_n;
  }
  __host__ __device__ uint32_t passes() const {
    return end_bit > begin_bit ? (end_bit - begin_bit + RADIX_BITS - 1) / RADIX_BITS : 1;
  }
  __device__ Digit digit(uint32_t pass) const {
    return {begin_bit + pass * RADIX_BITS, end_bit, RADIX_BITS};
  }
};

constexpr int COUNT_THREADS = 1024;

// A warp turns each pass's counts into starts. If no digit varies, the first pass runs and copies.
template <typename Key> __device__ void plan_passes(const Sweep<Key> &sweep, uint32_t *active) {
  constexpr int PER_LANE = RADIX / WARP;
  if (threadIdx.x < sweep.passes() * WARP) {
    uint32_t *const counts = sweep.state->counts[warp_id()] + lane_id() * PER_LANE, own[PER_LANE],
                    sum = 0, most = 0;
#pragma unroll
    for (int i = 0; i < PER_LANE; i++) {
      own[i] = __ldcg(counts + i);
      sum += own[i];
      most = max(most, own[i]);
    }
    sum = warp_inclusive_sum(sum) - sum;
#pragma unroll
    for (int i = 0; i < PER_LANE; i++) {
      sweep.state->starts[0][warp_id()][lane_id() * PER_LANE + i] = sum;
      counts[i] = 0;
      sum += own[i];
    }
    if (__all_sync(ALL_LANES, most < sweep.n()) && lane_id() == 0)
      atomicOr(active, 1U << warp_id());
  }
  __syncthreads();
  if (threadIdx.x == 0)
    sweep.state->active_passes = *active ? *active : 1;
}

// Counts the digits of source(i) for every i, and clears the status words. The source may make the
// keys.
template <typename Key, typename Source>
__global__ void __launch_bounds__(COUNT_THREADS)
    count_all_digits(Sweep<Key> sweep, uint32_t tile_size, Source source) {
  constexpr int PASSES = sizeof(Key), LOADS = 4;
  __shared__ uint32_t counts[PASSES][RADIX], active;
  __shared__ bool is_last;
  for (uint32_t i = threadIdx.x; i < PASSES * RADIX; i += COUNT_THREADS)
    counts[i / RADIX][i % RADIX] = 0;
  if (threadIdx.x < sizeof(SweepState::counts) / 32 && blockIdx.x == 0)
    prefetch_line(&sweep.state->counts[0][0] + threadIdx.x * 8);
  if (threadIdx.x == 0) {
    active = 0;
    prefetch_line(&sweep.state->counted_blocks);
  }
  __syncthreads();
  await_previous();

  const uint64_t n = sweep.n(), stride = static_cast<uint64_t>(gridDim.x) * COUNT_THREADS,
                 thread = blockIdx.x * COUNT_THREADS + threadIdx.x;
  for (uint64_t i = thread; i < ceil_div(n, tile_size) * RADIX / 4; i += stride)
    reinterpret_cast<uint4 *>(sweep.status)[i] = {};
  source.begin(thread, stride);
  for (uint64_t first = thread; first < n; first += LOADS * stride) {
    Key keys[LOADS];
#pragma unroll
    for (int i = 0; i < LOADS; i++)
      keys[i] = first + i * stride < n ? source(static_cast<uint32_t>(first + i * stride)) : 0;
#pragma unroll
    for (uint32_t pass = 0; pass < PASSES; pass++)
      if (pass < sweep.passes())
#pragma unroll
        for (int i = 0; i < LOADS; i++)
          if (first + i * stride < n)
            atomicAdd(&counts[pass][sweep.digit(pass)(keys[i])], 1);
  }
  __syncthreads();
  for (uint32_t i = threadIdx.x; i < PASSES * RADIX; i += COUNT_THREADS)
    if (counts[i / RADIX][i % RADIX])
      atomicAdd(&sweep.state->counts[i / RADIX][i % RADIX], counts[i / RADIX][i % RADIX]);
  __syncthreads();
  if (threadIdx.x == 0)
    is_last = finishes_last(&sweep.state->counted_blocks);
  __syncthreads();
  if (is_last)
    plan_passes(sweep, &active);
}

// A word's top two bits count on from pass to pass: "finished" in one pass means "not yet" in the
// next.
struct DigitStatus {
  uint32_t *column; // this thread's digit, in the portion's first tile
  uint32_t not_yet;

  __device__ __forceinline__ void publish(uint32_t tile, uint32_t count, bool finished) const {
    asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(column + tile * RADIX),
                 "r"((not_yet + 1 + finished) << COUNT_BITS | count)
                 : "memory");
  }

  // Reads several tiles at a time, because a round trip lasts as long as a dozen tiles take to
  // start.
  __device__ __forceinline__ uint32_t before(uint32_t tile) const {
    constexpr int BATCH = 8;
    uint32_t sum = 0;
    for (int left = static_cast<int>(tile); left > 0;) {
      uint32_t words[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; i++)
        asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];"
                     : "=r"(words[i])
                     : "l"(column + max(left - 1 - i, 0) * RADIX)
                     : "memory");
#pragma unroll
      for (int i = 0; i < BATCH; i++) {
        const uint32_t word = words[i] - (not_yet << COUNT_BITS);
        if (word >> COUNT_BITS == 0)
          break;
        sum += word % (1U << COUNT_BITS);
        left--;
        if (word >> COUNT_BITS == 2)
          return sum;
      }
    }
    return sum;
  }
};

struct SweepLaunch {
  uint32_t pass, portion, parity;
};

template <typename Key, typename S, bool REPEAT>
__device__ __forceinline__ void sweep_tile(const Sweep<Key> &sweep, SweepLaunch at, uint32_t active,
                                           uint32_t tile, uint32_t tiles) {
  using Tile = RadixTile<Key, S::THREADS, S::ITEMS>;
  const int done = __popc(active & ((1U << at.pass) - 1));
  const bool to_sorted = __popc(active >> at.pass) % 2;
  const Key *const keys = done == 0 ? sweep.keys : to_sorted ? sweep.spare.keys : sweep.sorted.keys;
  const uint32_t *const values = done == 0   ? sweep.values
                                 : to_sorted ? sweep.spare.values
                                             : sweep.sorted.values;
  const uint32_t first_tile = at.portion * PORTION_TILES<S>, begin = (first_tile + tile) * S::SIZE;
  const uint32_t count = min(sweep.n() - begin, S::SIZE);
  const Digit digit = sweep.digit(at.pass);

  Tile block(*dynamic_shared<typename Tile::Shared>(), S::ITEMS);
  if (S::STAGED && !REPEAT && count == S::SIZE && values) {
    // The ranking's barriers come between these reads and the next use of the same memory.
    Key *const staged_keys = dynamic_shared<Key>();
    uint32_t *const staged_values = reinterpret_cast<uint32_t *>(staged_keys + S::SIZE);
    Loader<S::THREADS> loader;
    loader.load(staged_keys, keys + begin, S::SIZE, S::SIZE);
    loader.load(staged_values, values + begin, S::SIZE, S::SIZE);
    loader.wait();
    block.load(UINT32_MAX,
               [&](uint32_t i) { return KeyValue<Key>{staged_keys[i], staged_values[i]}; });
  } else if (count == S::SIZE && values) {
    block.load(UINT32_MAX,
               [&](uint32_t i) { return KeyValue<Key>{(keys + begin)[i], (values + begin)[i]}; });
  } else {
    block.load(count, [&](uint32_t i) {
      return KeyValue<Key>{keys[begin + i], values ? values[begin + i] : begin + i};
    });
  }

  const bool minds_digit = threadIdx.x < RADIX, is_last = tile + 1 == tiles;
  const DigitStatus status = {sweep.status + static_cast<size_t>(first_tile) * RADIX + threadIdx.x,
                              2U * done};
  const uint32_t start = minds_digit ? sweep.state->starts[at.portion][at.pass][threadIdx.x] : 0;
  const uint32_t total = block.count(digit);
  if (minds_digit && !is_last)
    status.publish(tile, total, tile == 0);
  const uint32_t place = block.rank(digit, total);
  if (minds_digit) {
    const uint32_t before = status.before(tile);
    if (is_last)
      sweep.state->starts[at.portion + 1][at.pass][threadIdx.x] = start + before + total;
    else
      status.publish(tile, before + total, true);
    block.shared.to_global[threadIdx.x] = start + before - place;
  }
  __syncthreads();

  Key *const out_keys = to_sorted ? sweep.sorted.keys : sweep.spare.keys;
  uint32_t *const out_values = to_sorted ? sweep.sorted.values : sweep.spare.values;
#pragma unroll
  for (int row = 0; row < S::ITEMS; row++) {
    const uint32_t i = row * S::THREADS + threadIdx.x;
    const KeyValue<Key> pair = block.shared.sorted.get(i);
    const uint32_t to = block.shared.to_global[digit(pair.key)] + i;
    if (i < count) {
      out_keys[to] = pair.key;
      out_values[to] = pair.value;
    }
  }
}

// With REPEAT, blocks take several tiles each, so the grid need not match a count that only the
// device has.
template <typename Key, typename S, bool REPEAT>
__global__ void __launch_bounds__(S::THREADS, S::BLOCKS)
    radix_sweep(Sweep<Key> sweep, SweepLaunch at) {
  __shared__ uint32_t ticket;
  const uint32_t tiles =
      REPEAT ? static_cast<uint32_t>(portion_tiles<S>(sweep.n(), at.portion)) : gridDim.x;
  uint32_t turn = blockIdx.x;
  do {
    if (threadIdx.x == 0 && turn < tiles)
      ticket = atomicInc(&sweep.state->tickets[at.parity], tiles - 1);
    await_previous();
    const uint32_t active = sweep.state->active_passes;
    __syncthreads();
    if (turn < tiles && active >> at.pass & 1)
      sweep_tile<Key, S, REPEAT>(sweep, at, active, ticket, tiles);
    if (REPEAT)
      __syncthreads();
    turn += gridDim.x;
  } while (REPEAT && turn < tiles);
}

template <typename Key, typename Row>
using SortShapes = std::conditional_t<sizeof(Key) == 4, typename Row::Sort32, typename Row::Sort64>;

template <typename Key> uint64_t sweep_status_words(uint64_t most_n) {
  return std::max(SortShapes<Key, Hopper>::most_tiles(most_n),
                  SortShapes<Key, Portable>::most_tiles(most_n)) *
         RADIX;
}

template <typename Key, typename S, bool REPEAT, typename Source>
void launch_sweeps(const Sweep<Key> &sweep, Source source, cudaStream_t stream) {
  const uint64_t multiprocessors = current_card().multiprocessors;
  {
    const Range range("sort.count");
    const uint64_t blocks = std::min<uint64_t>(grid_for(sweep.most_n, COUNT_THREADS),
                                               multiprocessors * (sweep.most_n > 1 << 22 ? 2 : 1));
    launch({static_cast<unsigned>(blocks), COUNT_THREADS, 0, stream}, count_all_digits<Key, Source>,
           sweep, S::SIZE, source);
  }
  const Range range("sort.passes");
  uint32_t parity = 0;
  for (uint32_t pass = 0; pass < sweep.passes(); pass++)
    for (uint32_t portion = 0; portion_tiles<S>(sweep.most_n, portion); portion++, parity ^= 1) {
      const uint64_t tiles = portion_tiles<S>(sweep.most_n, portion),
                     blocks = REPEAT ? std::min(tiles, 4 * multiprocessors * S::BLOCKS) : tiles;
      launch({static_cast<unsigned>(blocks), S::THREADS,
              sizeof(typename RadixTile<Key, S::THREADS, S::ITEMS>::Shared), stream, true},
             radix_sweep<Key, S, REPEAT>, sweep, SweepLaunch{pass, portion, parity});
    }
}

template <bool REPEAT, typename Key, typename Source>
void onesweep(const Sweep<Key> &sweep, Source source, cudaStream_t stream) {
  const auto on = [&](auto row) {
    using Row = decltype(row);
    SortShapes<Key, Row>::choose(sweep.most_n, [&](auto shape) {
      launch_sweeps<Key, decltype(shape), REPEAT>(sweep, source, stream);
    });
  };
  current_card().hopper ? on(Hopper{}) : on(Portable{});
}

} // namespace wm
