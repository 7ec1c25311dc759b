// Tests the candidates that a warp has gathered against a few atoms, and adds to those atoms' rows.
//
// Each lane holds a few adjacent candidates in registers, and keeps one bit for each pair. A batch
// has fewer than 256, so each atom's count fits in a byte, and one warp scan ranks the neighbours
// of all the atoms. A row's new entries are packed in shared memory, and leave side by side.
#pragma once

#include "kernels/pairs/runs.cuh"

namespace wm {

using pairs_tuning::GROUP;
constexpr int HELD_PER_LANE = 7;
constexpr uint32_t BATCH = HELD_PER_LANE * WARP;
template <bool SHIFTS>
constexpr int LOADS_IN_FLIGHT = SHIFTS ? pairs_tuning::LOADS_WITH_SHIFTS : pairs_tuning::LOADS;

// Clears the highest bit that is set, and returns its number.
__device__ __forceinline__ int take_highest(unsigned &bits) {
  const int highest = WARP - 1 - __clz(static_cast<int>(bits));
  bits ^= 1U << highest;
  return highest;
}

// One byte for each atom of a group.
struct Bytes {
  static_assert(GROUP <= 8, "there are eight bytes");
  uint64_t all;

  __device__ __forceinline__ uint32_t of(int member) const { return (all >> 8 * member) & 0xFF; }
  __device__ __forceinline__ void set(int member, uint32_t byte) {
    all |= uint64_t{byte} << 8 * member;
  }
  // Over the lanes up to this one. No sum may pass 255.
  __device__ __forceinline__ Bytes summed() const {
    const uint64_t low = warp_inclusive_sum(static_cast<uint32_t>(all));
    const uint64_t high = warp_inclusive_sum(static_cast<uint32_t>(all >> 32));
    return {high << 32 | low};
  }
};

// A warp's shared memory. Lane k below GROUP owns place k of the first three arrays.
template <typename T, bool SHIFTS> struct Pile {
  // A batch is tested as soon as it is full, and one step of gathering may go past that.
  static constexpr uint32_t ROOM = BATCH + LOADS_IN_FLIGHT<SHIFTS> * WARP;
  PlacedAtom<T> atoms[GROUP];
  RowSpace spaces[GROUP]; // cut to the entries that a batch adds
  wm_shift wraps[GROUP];
  Candidate<T> candidates[ROOM];
  wm_shift shifts[SHIFTS ? ROOM : 1]; // of the candidates, less the wraps of the row's atom
  // One atom's neighbours, and with SHIFTS where they are among the candidates.
  uint32_t hits[BATCH];
  uint16_t hit_places[SHIFTS ? BATCH : 1];
};

// The rows of the atoms in `members`. The whole warp calls the methods.
template <typename T, bool HALF, bool SHIFTS> struct Rows {
  const wm_pairs_args &args;
  Pile<T, SHIFTS> &pile;
  unsigned members; // lanes, and so places in pile.atoms
  T cutoff_squared;
  uint32_t count = 0; // of this lane's atom

  // Adds those of the `size` candidates from `first` that are near enough.
  template <int EACH> __device__ __forceinline__ void add(uint32_t first, uint32_t size) {
    __syncwarp();
    // In a list this is a scattered load, which the tests give time to arrive.
    const bool is_member = lane_in(members);
    const uint64_t start = is_member ? row_start(args, pile.atoms[lane_id()].index) : 0;
    const uint32_t own_first = lane_id() * EACH;
    Candidate<T> others[EACH];
#pragma unroll
    for (int k = 0; k < EACH; k++)
      others[k] =
          own_first + k < size ? pile.candidates[first + own_first + k] : Candidate<T>::none();

    Bytes found = {};
    Bytes own_counts = {};
#pragma unroll 1
    for (unsigned left = members; left;) {
      const int member = take_highest(left);
      const uint32_t pairs = test(pile.atoms[member], others);
      found.set(member, pairs);
      own_counts.set(member, __popc(pairs));
    }
    const Bytes ends = own_counts.summed();
    const Bytes starts = {ends.all - own_counts.all};
    const Bytes totals = warp_broadcast(ends, WARP - 1);

    const uint32_t total = is_member ? totals.of(lane_id()) : 0;
    const RowSpace space = space_after(args, start, count);
    const uint32_t written = min(total, space.room);
    if (is_member)
      pile.spaces[lane_id()] = {space.next, written};
    count += total;
    const bool has_shifts = SHIFTS && is_any_shifted<EACH>(first, size);
#pragma unroll 1
    for (unsigned left = __ballot_sync(ALL_LANES, written > 0); left;) {
      const int member = take_highest(left);
      pack<EACH>(found.of(member), pile.hits + starts.of(member),
                 [&](int k) { return others[k].index(); });
      if (has_shifts)
        pack<EACH>(found.of(member), pile.hit_places + starts.of(member),
                   [&](int k) { return static_cast<uint16_t>(first + own_first + k); });
      __syncwarp();
      write(member, has_shifts);
      __syncwarp();
    }
    __syncwarp(); // the pile may be written again
  }

  // The same for all of the first `size` candidates. It pays not to test a batch's empty end.
  __device__ __forceinline__ void add_last(uint32_t size) {
    if (size > 6 * WARP)
      add<HELD_PER_LANE>(0, size);
    else if (size > 4 * WARP)
      add<6>(0, size);
    else if (size > 2 * WARP)
      add<4>(0, size);
    else
      add<2>(0, size);
  }

private:
  static constexpr int WORDS = 3; // of a shift

  // Returns a bit for each of `others` that belongs in the atom's row.
  template <int EACH>
  __device__ __forceinline__ uint32_t test(const PlacedAtom<T> atom,
                                           const Candidate<T> (&others)[EACH]) const {
    uint32_t pairs = 0;
#pragma unroll
    for (int k = 0; k < EACH; k++) {
      const bool is_near = distance_squared(others[k].at, atom.at) < cutoff_squared;
      if (is_near && others[k].belongs_in_row(atom.index, HALF))
        pairs |= 1U << k;
    }
    return pairs;
  }

  // Away from the faces of a large cell, atoms that were given inside it have no shifts.
  template <int EACH>
  __device__ __forceinline__ bool is_any_shifted(uint32_t first, uint32_t size) const {
    const auto bits_of = [](const wm_shift &shift) { return shift.a | shift.b | shift.c; };
    int32_t bits = lane_in(members) ? bits_of(pile.wraps[lane_id()]) : 0;
#pragma unroll
    for (int k = 0; k < EACH; k++)
      if (k * WARP + lane_id() < size)
        bits |= bits_of(pile.shifts[first + k * WARP + lane_id()]);
    return __any_sync(ALL_LANES, bits);
  }

  // Stores value_of(k) for each bit k.
  template <int EACH, typename Value, typename ValueOf>
  static __device__ __forceinline__ void pack(uint32_t bits, Value *to, ValueOf value_of) {
#pragma unroll
    for (int k = 0; k < EACH; k++)
      if (bits & 1U << k)
        *to++ = value_of(k);
  }

  // Stores word_at(i) for `count` words, UNROLL to a lane at a time.
  template <int UNROLL, typename Word, typename WordAt>
  static __device__ __forceinline__ void write_words(Word *to, uint32_t count, WordAt word_at) {
    to += lane_id();
#pragma unroll 1
    for (uint32_t done = 0; done < count; done += UNROLL * WARP, to += UNROLL * WARP) {
#pragma unroll
      for (int k = 0; k < UNROLL; k++) {
        const uint32_t i = done + k * WARP + lane_id();
        if (i < count)
          store_entry(to + k * WARP, word_at(i));
      }
    }
  }

  __device__ __forceinline__ void write(int member, bool has_shifts) const {
    const RowSpace space = pile.spaces[member];
    write_words<2>(args.neighbors + space.next, space.room,
                   [&](uint32_t i) { return pile.hits[i]; });
    if (!SHIFTS)
      return;
    // A lane writes words and not whole shifts, so that a store has no gaps.
    auto *const to = reinterpret_cast<int32_t *>(args.shifts + space.next);
    const auto *const shifts = reinterpret_cast<const int32_t *>(pile.shifts);
    const auto *const wraps = reinterpret_cast<const int32_t *>(pile.wraps + member);
    if (has_shifts)
      write_words<WORDS>(to, space.room * WORDS, [&](uint32_t i) {
        return shifts[pile.hit_places[i / WORDS] * WORDS + i % WORDS] + wraps[i % WORDS];
      });
    else
      write_words<2 * WORDS>(to, space.room * WORDS, [](uint32_t) { return 0; });
  }
};

} // namespace wm
