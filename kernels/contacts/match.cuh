// Finds a contact in the previous list. That list is sorted by pair but not by shape, so a binary
// search reaches the pair and a short walk tries its first shapes. Later shapes of a long pair go
// into a hash table, which keeps one pair with many shapes from costing their square.
#pragma once

#include "kernels/contacts/contacts.cuh"

namespace wm {

constexpr uint32_t NO_MATCH = UINT32_MAX;

// The first position in [0, high) whose pair is not before the contact's.
__device__ __forceinline__ uint32_t lower_bound(const wm_contact *records, uint32_t high,
                                                const wm_contact &contact) {
  uint32_t low = 0;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (pair_before(records[middle], contact))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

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

  // `first` is the contact's lower bound. `records` is the list, or a copy of the part that is
  // needed.
  __device__ __forceinline__ uint32_t find(const wm_contact &contact, uint32_t first,
                                           const wm_contact *records, uint32_t records_from) const {
    for (uint32_t i = first; i < first + WALK; i++) {
      if (i >= count || !same_pair(records[i - records_from], contact))
        return NO_MATCH;
      if (records[i - records_from].shape == contact.shape)
        return i;
    }
    for (uint32_t slot = home(contact); table[slot]; slot = after(slot)) {
      const uint32_t i = table[slot] - 1;
      if (previous[i].shape == contact.shape && same_pair(previous[i], contact))
        return i;
    }
    return NO_MATCH;
  }

  // A whole warp finds a position a little before one contact's lower bound, 32 probes at a time.
  __device__ uint32_t approach(const wm_contact &contact, uint32_t low) const {
    for (uint32_t span = count - low; span > WALK;) {
      const uint32_t stride = (span + WARP) / (WARP + 1), probe = low + (lane_id() + 1) * stride;
      low += stride * __popc(__ballot_sync(ALL_LANES,
                                           probe < count && pair_before(previous[probe], contact)));
      span = stride;
    }
    return low;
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
