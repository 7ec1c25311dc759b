#pragma once

#include "kernels/common/algorithm.cuh"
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
  return x.a == y.a && x.b == y.b;
}

__device__ __forceinline__ bool pair_before(const wm_contact &x, const wm_contact &y) {
  return x.a < y.a || (x.a == y.a && x.b < y.b);
}

__device__ __forceinline__ bool exceeds(float total, float threshold, float dt) {
  return total > __fmul_rn(threshold, dt);
}

} // namespace wm
