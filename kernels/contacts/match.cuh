// Finds a contact in the previous list. That list is sorted by pair but not by shape, so a binary
// search reaches the pair and a short walk tries its first shapes. Later shapes of a long pair go
// into a hash table, which keeps one pair with many shapes from costing their square.
#pragma once

#include "kernels/contacts/contacts.cuh"

namespace wm {

constexpr uint32_t NO_MATCH = UINT32_MAX;

struct PreviousIndex {
  static constexpr uint32_t WALK = 16;
  const wm_contact *previous;
  uint32_t count;
  uint32_t *table; // 2 * count zeroed words; an entry is a position plus one

  __device__ bool is_hashed(uint32_t i) const {
    return i >= WALK && same_pair(previous[i], previous[i - WALK]);
  }

  __device__ void insert(uint32_t i) const {
    for (uint32_t slot = home(previous[i]); atomicCAS(&table[slot], 0, i + 1) != 0;)
      slot = after(slot);
  }

  // The first position in [low, high) whose pair is not before the contact's.
  __device__ uint32_t lower_bound(const wm_contact &contact, uint32_t low, uint32_t high) const {
    while (low < high) {
      const uint32_t middle = low + (high - low) / 2;
      if (pair_before(previous[middle], contact))
        low = middle + 1;
      else
        high = middle;
    }
    return low;
  }

  // The same, for a whole warp whose contacts are in order. The lanes first narrow the list
  // together, 32 probes at a time, around the first contact and the last, so that few loads wait
  // for each other.
  __device__ uint32_t warp_lower_bound(const wm_contact &contact) const {
    wm_contact first{}, last{};
    first.a = warp_broadcast(contact.a, 0);
    first.b = warp_broadcast(contact.b, 0);
    last.a = warp_broadcast(contact.a, WARP - 1);
    last.b = warp_broadcast(contact.b, WARP - 1);
    uint32_t low = 0, high = count;
    for (uint32_t span = UINT32_MAX; high - low > 2 * WARP && high - low <= span / 2;) {
      span = high - low;
      const uint32_t stride = span / (WARP + 1);
      wm_contact probe{};
      probe.a = previous[low + (lane_id() + 1) * stride].a;
      probe.b = previous[low + (lane_id() + 1) * stride].b;
      const uint32_t before_first = __popc(__ballot_sync(ALL_LANES, pair_before(probe, first)));
      const uint32_t before_last = __popc(__ballot_sync(ALL_LANES, pair_before(probe, last)));
      high = before_last < WARP ? low + (before_last + 1) * stride : high;
      low += min(before_first, before_last) * stride;
    }
    return lower_bound(contact, low, high);
  }

  // `first` is the contact's lower bound.
  __device__ uint32_t find(const wm_contact &contact, uint32_t first) const {
    for (uint32_t i = first; i < first + WALK; i++) {
      if (i >= count || !same_pair(previous[i], contact))
        return NO_MATCH;
      if (previous[i].shape == contact.shape)
        return i;
    }
    for (uint32_t slot = home(contact); table[slot]; slot = after(slot)) {
      const uint32_t i = table[slot] - 1;
      if (previous[i].shape == contact.shape && same_pair(previous[i], contact))
        return i;
    }
    return NO_MATCH;
  }

private:
  __device__ uint32_t home(const wm_contact &contact) const {
    const auto stir = [](uint64_t x) { return (x ^ (x >> 32)) * 0x9E3779B97F4A7C15ULL; };
    const uint64_t hash = stir(stir(stir(stir(contact.a) + contact.b) + contact.shape));
    return __umulhi(static_cast<uint32_t>(hash >> 32), 2 * count);
  }
  __device__ uint32_t after(uint32_t slot) const { return slot + 1 == 2 * count ? 0 : slot + 1; }
};

} // namespace wm
