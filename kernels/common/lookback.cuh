// The look-back that gives a tile the sum of all tiles before it, in one launch and with the same
// bits on every run.
//
// Tile totals are the leaves of a 32-way tree. The last tile under a node publishes that node, and
// a tile's prefix is the sum of the left siblings along its path: one warp-wide load a level, all
// levels at once. No value depends on timing, and no tile waits for a chain of prefixes. A small
// grid reads the leaves alone, a group of 32 to a warp, which saves a round trip.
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
  static constexpr int LEVEL_BITS = 5, MAX_PARTS = 8, SLOT_WORDS = 4;
  static constexpr uint32_t FLAT_TILES = MAX_PARTS * WARP;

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
      if (static_cast<uint32_t>(old) == gridDim.x - 1)
        asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(counter),
                     "l"(((old >> 32) + 1) << 32)
                     : "memory");
    }
#ifndef X_NOSLOT
    // A slot that is not in L2 would add a trip to memory to the wait for it.
    if (threadIdx.x == WARP || (threadIdx.x == WARP + 1 && !flat() && blockIdx.x % WARP == 0))
      asm volatile("prefetch.global.L2 [%0];" ::"l"(
          threadIdx.x == WARP ? slots + blockIdx.x : node(1, blockIdx.x / WARP)));
#endif
    __syncthreads();
    return ticket;
  }

  // Lets later tiles go on. Every thread calls this once, with the tile's total.
  template <typename T> __device__ __forceinline__ void announce(Ticket ticket, T total) const {
    static_assert(sizeof(T) <= SLOT_WORDS * 4, "a value must fit in a slot");
    if (threadIdx.x == 0 && gridDim.x > 1)
      publish(slots + ticket.tile, total, ticket.tag);
  }

  // The sum of the tiles before. Every thread calls this once, after announce.
  template <int THREADS, typename T, typename Op = Plus>
  __device__ __forceinline__ T prefix(Ticket ticket, T total, Op op = {}) const {
    if (gridDim.x == 1)
      return T{};
    __shared__ T parts[MAX_PARTS]; // from the nearest tiles to the farthest
    const uint32_t tile = ticket.tile;
    const int count = flat() ? static_cast<int>(tile / WARP) + 1
                             : (31 - __clz(static_cast<int>(tile | 1))) / LEVEL_BITS + 1;
#pragma unroll 1
    for (int part = warp_id(); part < count; part += THREADS / WARP) {
      const T sum = sum_part<T>(part, ticket, op);
      if (lane_id() == 0) {
        parts[part] = sum;
        if (part == 0 && !flat() && tile % WARP == WARP - 1)
          publish(node(1, tile / WARP), op(sum, total), ticket.tag);
      }
    }
    __syncthreads();
    if (threadIdx.x == WARP && (tile == 0 || (tile + 1) % (WARP * WARP) == 0))
      tend_tree(ticket, parts, total, op);
    T before = parts[0];
#pragma unroll 1
    for (int part = 1; part < count; part++)
      before = op(parts[part], before);
    return before;
  }

private:
  static __device__ __forceinline__ bool flat() { return gridDim.x <= FLAT_TILES; }

  // Levels follow each other in `slots`, each with its complete nodes only.
  __device__ __forceinline__ Slot *node(int level, uint32_t index) const {
#pragma unroll 1
    for (uint32_t count = gridDim.x; level > 0; level--, count >>= LEVEL_BITS)
      index += count;
    return slots + index;
  }

  // Words move in pairs.
  template <typename T> static constexpr unsigned WORDS = (sizeof(T) + 7) / 8 * 2;

  template <typename T>
  static __device__ __forceinline__ void publish(Slot *slot, T value, uint32_t tag) {
    uint32_t halves[WORDS<T>] = {};
    memcpy(halves, &value, sizeof(T));
    const unsigned long long high = static_cast<unsigned long long>(tag) << 32;
#pragma unroll
    for (unsigned i = 0; i < WORDS<T>; i += 2)
      asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(slot->words + i),
                   "l"(high | halves[i]), "l"(high | halves[i + 1])
                   : "memory");
  }

  template <typename T>
  static __device__ __forceinline__ T wait_for(const Slot *slot, uint32_t tag) {
    uint32_t halves[WORDS<T>];
    for (bool ready = false; !ready;) {
      ready = true;
#pragma unroll
      for (unsigned i = 0; i < WORDS<T>; i += 2) {
        unsigned long long even = 0, odd = 0;
        asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                     : "=l"(even), "=l"(odd)
                     : "l"(slot->words + i)
                     : "memory");
        halves[i] = static_cast<uint32_t>(even);
        halves[i + 1] = static_cast<uint32_t>(odd);
        ready &= even >> 32 == tag && odd >> 32 == tag;
      }
#ifdef X_SLEEP
      if (!ready)
        __nanosleep(X_SLEEP);
#endif
    }
    T value;
    memcpy(&value, halves, sizeof(T));
    return value;
  }

  // The left siblings on one level or, in a flat grid, one group of leaves.
  template <typename T, typename Op>
  __device__ __forceinline__ T sum_part(int part, Ticket ticket, Op op) const {
    const uint32_t index = flat() ? ticket.tile - part * WARP : ticket.tile >> (part * LEVEL_BITS);
    const uint32_t siblings = flat() && part > 0 ? WARP : index % WARP;
    T value{};
    if (threadIdx.x % WARP < siblings)
      value = wait_for<T>(node(flat() ? 0 : part, index / WARP * WARP + lane_id()), ticket.tag);
    return warp_broadcast(warp_inclusive_scan(value, op), WARP - 1);
  }

  // The rare duties: the first tile retags those words of one slot that this call does not publish,
  // and the last tile under a node above level 1 publishes it.
  template <typename T, typename Op>
  __device__ __forceinline__ void tend_tree(Ticket ticket, const T *parts, T total, Op op) const {
    if (ticket.tile == 0) {
      Slot *const slot = slots + ticket.tag % slot_count;
      for (unsigned i = slot < node(flat() ? 1 : MAX_PARTS, 0) ? WORDS<T> : 0; i < SLOT_WORDS; i++)
        slot->words[i] = static_cast<unsigned long long>(ticket.tag) << 32;
      return;
    }
    T sum = op(parts[0], total);
    int level = 1;
#pragma unroll 1
    for (uint32_t index = ticket.tile / WARP; index % WARP == WARP - 1; index /= WARP) {
      sum = op(parts[level], sum);
      publish(node(++level, index / WARP), sum, ticket.tag);
    }
  }
};

} // namespace wm
