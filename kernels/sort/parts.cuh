// Small device functions that the tuned sort's kernels share.
#pragma once

#include "kernels/common/finished.cuh"
#include "kernels/common/stage.cuh"

namespace wm {

// The first position in [low, high) at which `is_before` is false, or `high`. It must be true up to
// some position and false from there. A whole warp calls this, and probes 32 positions at a time.
template <typename Test>
__device__ __forceinline__ uint32_t warp_search(uint32_t low, uint32_t high, Test is_before) {
  while (low < high) {
    const uint32_t stride = (high - low - 1) / WARP + 1;
    const uint64_t probe = low + static_cast<uint64_t>(lane_id() + 1) * stride - 1;
    const bool before = probe < high && is_before(static_cast<uint32_t>(probe));
    low += stride * __popc(__ballot_sync(ALL_LANES, before));
    high = low + min(high - low, stride - 1);
  }
  return low;
}

// The least of a warp's numbers, in every lane. For sm_90, older toolkits lose a hardware reduction
// that becomes the upper half of a 64-bit number; 12.4 does, and 12.6 does not. A driver of that
// age may compile the PTX for sm_80 in the same way.
__device__ __forceinline__ uint32_t warp_least(uint32_t value) {
#if WM_ARCH >= 800 && WM_TOOLKIT >= 1206
  return __reduce_min_sync(ALL_LANES, value);
#else
  return warp_reduce(value, [](uint32_t a, uint32_t b) { return min(a, b); });
#endif
}

__device__ __forceinline__ uint64_t warp_least(uint64_t value) {
  const auto own_high = static_cast<uint32_t>(value >> 32);
  const uint32_t high = warp_least(own_high);
  const uint32_t low = warp_least(own_high == high ? static_cast<uint32_t>(value) : UINT32_MAX);
  return static_cast<uint64_t>(high) << 32 | low;
}

template <typename T> __device__ __forceinline__ T warp_greatest(T value) {
  return ~warp_least(static_cast<T>(~value));
}

__device__ __forceinline__ uint32_t leading_zeros(uint32_t value) {
  return __clz(static_cast<int>(value));
}
__device__ __forceinline__ uint32_t leading_zeros(uint64_t value) {
  return __clzll(static_cast<long long>(value));
}

__device__ __forceinline__ uint32_t highest_bit(uint32_t word) { return 31 - leading_zeros(word); }
__device__ __forceinline__ uint32_t lowest_bit(uint32_t word) {
  return leading_zeros(__brev(word));
}

// Adds one to the count if a < b. The compiler's own code for that takes an instruction more.
__device__ __forceinline__ void count_below(uint32_t &count, uint32_t a, uint32_t b) {
  asm("{ .reg .pred below; setp.lt.u32 below, %1, %2; @below add.u32 %0, %0, 1; }"
      : "+r"(count)
      : "r"(a), "r"(b));
}

// Starts copying `count` elements, at most MOST, to shared memory. Returns where the first will be:
// as far into `room` as it lies in its chunk, so that whole chunks move whatever the alignment.
// `room` is aligned and has a chunk to spare. They are there after await_copies and a barrier.
template <int THREADS, uint32_t MOST, typename T>
__device__ __forceinline__ T *stage_range(T *room, const T *global, uint32_t count) {
  constexpr uint32_t PER_CHUNK = Chunk<T>::SIZE;
  T *const tile = room + misalignment(global);
  const uint32_t head = min(count, (PER_CHUNK - misalignment(global)) % PER_CHUNK);
  const uint32_t chunks = (count - head) / PER_CHUNK;
  uint4 *const to = reinterpret_cast<uint4 *>(tile + head) + threadIdx.x;
  const uint4 *const from = reinterpret_cast<const uint4 *>(global + head) + threadIdx.x;
#pragma unroll
  for (uint32_t first = 0; first < MOST / PER_CHUNK; first += THREADS)
    if (first + threadIdx.x < chunks)
      copy_async(to + first, from + first);
  // The few elements before and after the whole chunks.
  if (threadIdx.x < count - chunks * PER_CHUNK) {
    const uint32_t i = threadIdx.x < head ? threadIdx.x : threadIdx.x + chunks * PER_CHUNK;
    copy_async(tile + i, global + i);
  }
  return tile;
}

// Bulk copies to shared memory for a block that loads many tiles, which stage.cuh's Loader cannot.
// It lives in shared memory, and one thread makes all its calls. Only Hopper's tiles use it.
class BulkLoader {
public:
  __device__ __forceinline__ void set_up() {
#if WM_ARCH >= 900
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(shared_address(&barrier_))
                 : "memory");
#endif
  }

  // Lets later copies see what this thread can see of other blocks' writes.
  __device__ __forceinline__ void catch_up() {
#if WM_ARCH >= 900
    asm volatile("fence.proxy.async.global;" ::: "memory");
#endif
  }

  // Both ends are aligned to a chunk. The fence puts the copy after the tile's last readers.
  template <typename T>
  __device__ __forceinline__ void start([[maybe_unused]] T *tile, [[maybe_unused]] const T *global,
                                        [[maybe_unused]] uint32_t count) {
#if WM_ARCH >= 900
    asm volatile("fence.proxy.async.shared::cta;\n"
                 "mbarrier.expect_tx.shared::cta.b64 [%0], %3;\n"
                 "cp.async.bulk." WM_BULK_LOAD_SPACE ".global.mbarrier::complete_tx::bytes "
                 "[%1], [%2], %3, [%0];" ::"r"(shared_address(&barrier_)),
                 "r"(shared_address(tile)), "l"(global),
                 "r"(count * static_cast<uint32_t>(sizeof(T)))
                 : "memory");
#endif
  }

  // After this and a barrier, the block can read what was started.
  __device__ __forceinline__ void wait() {
#if WM_ARCH >= 900
    asm volatile("{ .reg .pred done; .reg .b64 state;\n"
                 "mbarrier.arrive.shared::cta.b64 state, [%0];\n"
                 "again: mbarrier.try_wait.shared::cta.b64 done, [%0], state;\n"
                 "@!done bra again; }" ::"r"(shared_address(&barrier_))
                 : "memory");
#endif
  }

private:
  unsigned long long barrier_;
};

// Lets a chained launch after this one start, before await_previous would.
__device__ __forceinline__ void release_next() {
#if WM_ARCH >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// One thread asks L2 for the whole chunks among `count` elements.
template <typename T>
__device__ __forceinline__ void prefetch_range([[maybe_unused]] const T *global,
                                               [[maybe_unused]] uint32_t count) {
#if WM_ARCH >= 900
  const uint32_t head = min(count, (Chunk<T>::SIZE - misalignment(global)) % Chunk<T>::SIZE);
  const uint32_t bytes = chunked(global + head, count - head) * sizeof(T);
  if (bytes)
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(global + head), "r"(bytes));
#endif
}

} // namespace wm
