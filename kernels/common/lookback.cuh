// The look-back that gives a tile the sum of all tiles before it, in one launch and with the same
// bits on every run.
//
// Tile totals are the leaves of a 32-way tree. The last tile under a node publishes that node, and a
// tile's prefix is the sum of the left siblings along its path: one warp-wide load a level, all
// levels at once. No value depends on timing, and no tile waits for a chain of prefixes.
//
// Progress: a block takes its tile number from a counter when it starts and waits only for lower
// numbers, whose blocks are therefore running or done. It publishes its leaf before it waits.
//
// No launch clears the nodes. Each 64-bit word holds 32 bits of a value beside the tag of the call
// that wrote it, so it is valid by itself and needs no fence. Every call also retags one slot in
// turn, so no tag lives until the 32-bit epoch wraps.
#pragma once

#include "kernels/common/launch.cuh"
#include "kernels/device/block.cuh"

namespace wm {

struct Ticket {
  uint32_t tile, tag;
};

struct LookBack {
  static constexpr int LEVEL_BITS = 5, MAX_LEVELS = 7, SLOT_WORDS = 4;

  // A slot fills a 32-byte sector, so tiles that publish do not contend.
  struct alignas(32) Slot {
    unsigned long long words[SLOT_WORDS];
  };

  unsigned long long *counter; // the epoch in the high word, the next tile in the low one
  Slot *slots;
  uint32_t slot_count;

  // Takes all that is left of the workspace, which keeps slot_count the same for every n.
  LookBack(Carver &carver, uint64_t tiles) : counter(carver.take<unsigned long long>(1)) {
    const uint64_t room = carver.bytes_left() / sizeof(Slot);
    slot_count = static_cast<uint32_t>(room < INT32_MAX ? room : INT32_MAX);
    slots = carver.take<Slot>(tiles + tiles / (WARP - 1) + 1);
  }

  // Every thread of every block calls this once, first. The grid has one block for each tile.
  __device__ __forceinline__ Ticket take_ticket() const {
    if (gridDim.x == 1)
      return {0, 0};
    __shared__ Ticket ticket;
    if (threadIdx.x == 0) {
      const unsigned long long old = atomicAdd(counter, 1);
      ticket = {static_cast<uint32_t>(old), static_cast<uint32_t>(old >> 32) + 1};
      if (ticket.tile == gridDim.x - 1)
        store(counter, static_cast<unsigned long long>(ticket.tag) << 32);
    }
    __syncthreads();
    return ticket;
  }

  // Every thread calls this once, with the tile's total, and gets the sum of the tiles before.
  template <int THREADS, typename T, typename Op = Plus>
  __device__ __forceinline__ T prefix(Ticket ticket, T total, Op op = {}) const {
    static_assert(sizeof(T) <= SLOT_WORDS * 4, "a value must fit in a slot");
    if (gridDim.x == 1)
      return T{};
    __shared__ T siblings[MAX_LEVELS];
    const uint32_t tile = ticket.tile;
    const int levels = tile ? (31 - __clz(static_cast<int>(tile))) / LEVEL_BITS + 1 : 0;

    if (threadIdx.x == 0)
      publish(node(0, tile), total, ticket.tag);
    for (int level = warp_id(); level < levels; level += THREADS / WARP) {
      const T sum = sum_left_siblings<T>(level, ticket, op);
      if (lane_id() == 0) {
        siblings[level] = sum;
        if (level == 0 && is_last_child(tile))
          publish(node(1, tile >> LEVEL_BITS), op(sum, total), ticket.tag);
      }
    }
    if (tile == 0 && threadIdx.x < SLOT_WORDS)
      retag<T>(ticket.tag);
    __syncthreads();

    T before{};
    bool closes = true;
    for (int level = 0; level < levels; level++) {
      before = op(siblings[level], before);
      const uint32_t index = tile >> (level * LEVEL_BITS);
      closes = closes && is_last_child(index);
      if (closes && level > 0 && threadIdx.x == 0)
        publish(node(level + 1, index >> LEVEL_BITS), op(before, total), ticket.tag);
    }
    return before;
  }

private:
  static __device__ __forceinline__ void store(unsigned long long *word, unsigned long long value) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(word), "l"(value) : "memory");
  }

  static __device__ __forceinline__ unsigned long long load(const unsigned long long *word) {
    unsigned long long value = 0;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    return value;
  }

  static __device__ __forceinline__ bool is_last_child(uint32_t index) {
    return index % WARP == WARP - 1;
  }

  // Levels follow each other in `slots`, each with its complete nodes only.
  __device__ __forceinline__ Slot *node(int level, uint32_t index) const {
    for (uint32_t count = gridDim.x; level > 0; level--, count >>= LEVEL_BITS)
      index += count;
    return slots + index;
  }

  template <typename T>
  static __device__ __forceinline__ void publish(Slot *slot, T value, uint32_t tag) {
    uint32_t parts[sizeof(T) / 4];
    memcpy(parts, &value, sizeof(T));
#pragma unroll
    for (unsigned i = 0; i < sizeof(T) / 4; i++)
      store(slot->words + i, static_cast<unsigned long long>(tag) << 32 | parts[i]);
  }

  template <typename T> static __device__ __forceinline__ T wait_for(const Slot *slot, uint32_t tag) {
    uint32_t parts[sizeof(T) / 4];
    for (bool ready = false; !ready;) {
      ready = true;
#pragma unroll
      for (unsigned i = 0; i < sizeof(T) / 4; i++) {
        const unsigned long long word = load(slot->words + i);
        parts[i] = static_cast<uint32_t>(word);
        ready &= word >> 32 == tag;
      }
    }
    T value;
    memcpy(&value, parts, sizeof(T));
    return value;
  }

  template <typename T, typename Op>
  __device__ __forceinline__ T sum_left_siblings(int level, Ticket ticket, Op op) const {
    const uint32_t index = ticket.tile >> (level * LEVEL_BITS), position = index % WARP;
    T value{};
    if (threadIdx.x % WARP < position)
      value = wait_for<T>(node(level, index - position + lane_id()), ticket.tag);
    return warp_broadcast(warp_inclusive_scan(value, op), WARP - 1);
  }

  // Gives the current tag to those words of one slot that this call does not publish.
  template <typename T> __device__ __forceinline__ void retag(uint32_t tag) const {
    Slot *const slot = slots + tag % slot_count;
    if (slot >= node(MAX_LEVELS, 0) || threadIdx.x >= sizeof(T) / 4)
      store(slot->words + threadIdx.x, static_cast<unsigned long long>(tag) << 32);
  }
};

} // namespace wm
