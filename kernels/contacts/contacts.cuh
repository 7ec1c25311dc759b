#pragma once

#include "kernels/common/algorithm.cuh"
#include "kernels/device/warp.cuh"
#include "warpmark/contacts.h"

namespace wm {

extern const Algorithm<wm_contacts_args> CONTACTS_CLASSIC, CONTACTS_TUNED;

static_assert(sizeof(wm_contact) == 40, "the record keeps PhysX's layout");

// Packs a body into the bits that a hint leaves in use, keeping the order of the 64-bit values. The
// static world takes the highest number that fits.
struct BodyCode {
  uint32_t highest_body = UINT32_MAX, highest_link = UINT32_MAX;
  uint32_t body_bits = 32, link_bits = 32;

  explicit BodyCode(const wm_contacts_hint *hint) {
    if (!hint)
      return;
    highest_body = hint->highest_body;
    highest_link = hint->highest_link;
    body_bits = highest_body == UINT32_MAX ? 32 : 32 - __builtin_clz(highest_body + 1);
    link_bits = highest_link ? 32 - __builtin_clz(highest_link) : 0;
  }
  __host__ __device__ uint32_t bits() const { return body_bits + link_bits; }
  __device__ bool holds(uint64_t body) const {
    const auto number = static_cast<uint32_t>(body);
    return (number <= highest_body || number == WM_STATIC_BODY) && body >> 32 <= highest_link;
  }
  __device__ uint64_t operator()(uint64_t body) const {
    return (body >> 32) << body_bits | (body & ((1ULL << body_bits) - 1));
  }
};

// A count from device memory, cut to the capacity.
__device__ __forceinline__ uint32_t count_within(const uint64_t *count, uint64_t capacity) {
  return static_cast<uint32_t>(min(*count, capacity));
}

__device__ __forceinline__ bool same_pair(const wm_contact &x, const wm_contact &y) {
  return (x.a == y.a) & (x.b == y.b); // without a branch, so that the loads go out together
}

__device__ __forceinline__ bool pair_before(const wm_contact &x, const wm_contact &y) {
  return (x.a < y.a) | ((x.a == y.a) & (x.b < y.b));
}

__device__ __forceinline__ bool exceeds(float total, float threshold, float dt) {
  return total > __fmul_rn(threshold, dt);
}

// Each lane names a record to copy, or none with a null `to`. The warp moves them a word a lane,
// which keeps the accesses to 40-byte records coalesced. `total` replaces the copy's if `set_total`
// says so.
__device__ __forceinline__ void copy_records(wm_contact *to, const wm_contact *from, bool set_total,
                                             float total) {
  constexpr int WORDS = sizeof(wm_contact) / sizeof(uint64_t),
                TOTAL_WORD = offsetof(wm_contact, total) / sizeof(uint64_t);
  const unsigned copying = __ballot_sync(ALL_LANES, to != nullptr),
                 setting = __ballot_sync(ALL_LANES, set_total);
  if (!copying)
    return;
  uint64_t words[WORDS] = {};
#pragma unroll
  for (int turn = 0; turn < WORDS; turn++) {
    const int owner = (turn * WARP + lane_id()) / WORDS, word = (turn * WARP + lane_id()) % WORDS;
    const auto *const source = reinterpret_cast<const uint64_t *>(warp_broadcast(from, owner));
    if (copying >> owner & 1)
      words[turn] = source[word];
  }
#pragma unroll
  for (int turn = 0; turn < WORDS; turn++) {
    const int owner = (turn * WARP + lane_id()) / WORDS, word = (turn * WARP + lane_id()) % WORDS;
    auto *const target = reinterpret_cast<uint64_t *>(warp_broadcast(to, owner));
    const uint64_t replacement = __float_as_uint(warp_broadcast(total, owner));
    if (copying >> owner & 1)
      target[word] = word == TOTAL_WORD && setting >> owner & 1 ? replacement : words[turn];
  }
}

} // namespace wm
