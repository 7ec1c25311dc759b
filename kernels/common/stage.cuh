// Moves a tile between global and shared memory by the fastest route that the card and the
// pointer's alignment allow: one bulk copy on sm_90, 16-byte copies elsewhere, single elements as a
// last resort. Shared tiles are aligned to 16 bytes. All THREADS threads call each function.
#pragma once

#include "kernels/device/warp.cuh"

// 1208 for CUDA 12.8.
#define WM_TOOLKIT (__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__)

// Where a bulk load lands. On sm_120 and sm_121 a cluster's memory is reached through a call into
// the driver, which reserves gigabytes for its stack. Toolkits before 12.8 have only that form, so
// scripts/architectures.sh gives those cards the code for sm_80 there.
#if WM_TOOLKIT >= 1208
#define WM_BULK_LOAD_SPACE "shared::cta"
#else
#define WM_BULK_LOAD_SPACE "shared::cluster"
#endif

namespace wm {

constexpr unsigned CHUNK_BYTES = 16;

// What one 16-byte access moves.
template <typename T> struct alignas(CHUNK_BYTES) Chunk {
  static constexpr int SIZE = CHUNK_BYTES / sizeof(T);
  T item[SIZE];
};

template <typename T> __device__ __forceinline__ T *dynamic_shared() {
  extern __shared__ __align__(128) unsigned char dynamic_bytes[];
  return reinterpret_cast<T *>(dynamic_bytes);
}

__device__ __forceinline__ uint32_t shared_address(const void *pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

// How many of the first `count` elements at `global` can move as whole, aligned chunks.
template <typename T> __device__ __forceinline__ uint32_t chunked(const T *global, uint32_t count) {
  return reinterpret_cast<uintptr_t>(global) % CHUNK_BYTES ? 0 : count - count % Chunk<T>::SIZE;
}

// The number of elements in tile `index` of an array of n; zero past its end.
__device__ __forceinline__ uint32_t tile_count(uint64_t n, uint32_t index, uint32_t size) {
  const uint64_t begin = static_cast<uint64_t>(index) * size;
  return begin >= n ? 0 : static_cast<uint32_t>(n - begin < size ? n - begin : size);
}

// A bit for each of this thread's ITEMS adjacent elements that is among the tile's first `count`.
template <int ITEMS> __device__ __forceinline__ uint64_t bits_present(uint32_t count) {
  static_assert(ITEMS < 64, "the bits must fit in a word");
  return (1ULL << min(max(static_cast<int>(count - threadIdx.x * ITEMS), 0), ITEMS)) - 1;
}

__device__ __forceinline__ void prefetch_line(const void *global) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
}

// Asks L2 for the first `wanted` elements of a tile. Tickets follow block numbers closely, so
// asking for the tile with the block's own number hides the ticket's round trip.
template <typename T>
__device__ __forceinline__ void
prefetch_tile([[maybe_unused]] const T *array, [[maybe_unused]] uint64_t n,
              [[maybe_unused]] uint32_t index, [[maybe_unused]] uint32_t size,
              [[maybe_unused]] uint32_t wanted) {
#if WM_ARCH >= 900
  const T *const tile = array + static_cast<uint64_t>(index) * size;
  const uint32_t bytes = chunked(tile, min(tile_count(n, index, size), wanted)) * sizeof(T);
  if (threadIdx.x == WARP && gridDim.x > 1 && bytes)
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(tile), "r"(bytes));
#endif
}

// Copies one element from global to shared memory. It has arrived after await_copies.
template <typename T> __device__ __forceinline__ void copy_async(T *to, const T *from) {
#if WM_ARCH >= 800
  if constexpr (sizeof(T) == CHUNK_BYTES)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from)
                 : "memory");
  else if constexpr (sizeof(T) >= 4)
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared_address(to)), "l"(from),
                 "n"(sizeof(T))
                 : "memory");
  else
#endif
    *to = *from;
}

__device__ __forceinline__ void await_copies() {
#if WM_ARCH >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// Starts any number of loads, then waits for them all. A block uses one Loader, once.
template <int THREADS> class Loader {
public:
  __device__ __forceinline__ Loader() {
#if WM_ARCH >= 900
    __shared__ unsigned long long barrier;
    barrier_ = shared_address(&barrier);
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier_) : "memory");
      asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }
#endif
  }

  // Loads `count` elements and zeroes the rest of the tile's `size`.
  template <typename T>
  __device__ __forceinline__ void load(T *tile, const T *global, uint32_t count, uint32_t size) {
    const uint32_t fast = chunked(global, count);
    load_chunks(tile, global, fast * sizeof(T));
    for (uint32_t i = fast + threadIdx.x; i < count; i += THREADS)
      copy_async(tile + i, global + i);
    for (uint32_t i = count + threadIdx.x; i < size; i += THREADS)
      tile[i] = T{};
  }

  __device__ __forceinline__ void wait() const {
#if WM_ARCH >= 900
    if (threadIdx.x == 0)
      asm volatile("{ .reg .pred done; .reg .b64 state;\n"
                   "mbarrier.arrive.shared::cta.b64 state, [%0];\n"
                   "again: mbarrier.try_wait.shared::cta.b64 done, [%0], state;\n"
                   "@!done bra again; }" ::"r"(barrier_)
                   : "memory");
#endif
    await_copies();
    __syncthreads();
  }

private:
  __device__ __forceinline__ void load_chunks(void *tile, const void *global,
                                              uint32_t bytes) const {
#if WM_ARCH >= 900
    if (threadIdx.x == 0 && bytes)
      asm volatile("mbarrier.expect_tx.shared::cta.b64 [%0], %3;\n"
                   "cp.async.bulk." WM_BULK_LOAD_SPACE ".global.mbarrier::complete_tx::bytes "
                   "[%1], [%2], %3, [%0];" ::"r"(barrier_),
                   "r"(shared_address(tile)), "l"(global), "r"(bytes)
                   : "memory");
#else
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < bytes / CHUNK_BYTES; i += THREADS)
      copy_async(static_cast<uint4 *>(tile) + i, static_cast<const uint4 *>(global) + i);
#endif
  }

#if WM_ARCH >= 900
  uint32_t barrier_;
#endif
};

// How far into a chunk an element lies. Starting a shared tile this far in lets it be stored in
// chunks.
template <typename T> __device__ __forceinline__ uint32_t misalignment(const T *pointer) {
  return reinterpret_cast<uintptr_t>(pointer) % CHUNK_BYTES / sizeof(T);
}

// Makes the block's writes to shared memory visible to the stores that follow.
__device__ __forceinline__ void finish_writing() {
#if WM_ARCH >= 900
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
  __syncthreads();
}

// Call finish_writing before, and finish_storing before the block ends.
template <int THREADS, typename T>
__device__ __forceinline__ void store_tile(T *global, const T *tile, uint32_t count) {
  const uint32_t head = min(count, (Chunk<T>::SIZE - misalignment(tile)) % Chunk<T>::SIZE);
  const uint32_t fast = chunked(global + head, count - head), bytes = fast * sizeof(T);
#if WM_ARCH >= 900
  if (threadIdx.x == 0 && bytes)
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(global + head),
                 "r"(shared_address(tile + head)), "r"(bytes)
                 : "memory");
#else
#pragma unroll 4
  for (uint32_t i = threadIdx.x; i < bytes / CHUNK_BYTES; i += THREADS)
    reinterpret_cast<uint4 *>(global + head)[i] = reinterpret_cast<const uint4 *>(tile + head)[i];
#endif
  if (threadIdx.x < head)
    global[threadIdx.x] = tile[threadIdx.x];
#pragma unroll 4
  for (uint32_t i = head + fast + threadIdx.x; i < count; i += THREADS)
    global[i] = tile[i];
}

__device__ __forceinline__ void finish_storing() {
#if WM_ARCH >= 900
  if (threadIdx.x == 0)
    asm volatile("cp.async.bulk.commit_group;\ncp.async.bulk.wait_group.read 0;" ::: "memory");
#endif
}

} // namespace wm
