// Every tuning constant, by architecture. Cards before Hopper take the portable row, whose tiles
// fit in Turing's 64 KB of shared memory.
#pragma once

#include "kernels/common/launch.cuh"
#include "kernels/device/warp.cuh"

namespace wm {

// What a block asks L2 for.
enum Prefetch {
  NO_PREFETCH,
  OWN_TILE,  // its own tile, as it starts
  LATER_TILE // another block's tile, once its own has arrived
};

// A tile of THREADS * CHUNKS 16-byte chunks of each input, with registers for BLOCKS on a
// multiprocessor. A thread owns CHUNKS adjacent chunks; an odd number keeps its accesses free of
// bank conflicts.
template <int THREADS_, int CHUNKS_, int BLOCKS_ = 2, Prefetch PREFETCH_ = OWN_TILE, int AHEAD_ = 0>
struct Shape {
  static constexpr int THREADS = THREADS_;
  static constexpr int CHUNKS = CHUNKS_;
  static constexpr int BLOCKS = BLOCKS_;
  static constexpr Prefetch PREFETCH = PREFETCH_;
  static constexpr int AHEAD = AHEAD_; // how many tiles after the block's own the later tile is
  static constexpr uint32_t BYTES = THREADS * CHUNKS * 16;
  static constexpr uint32_t SIZE = BYTES;
  static constexpr bool PACKS_LATE = false;
  static_assert((PREFETCH == LATER_TILE) == (AHEAD > 0), "only a later tile has a distance");
};

// A block that packs its output after the look-back knows how to align it for a bulk copy. That
// pays only on the largest inputs; otherwise packing is better done while the block has to wait.
template <typename S> struct PackingLate : S {
  static constexpr bool PACKS_LATE = true;
};

// A tile of THREADS * ITEMS keys, of which BLOCKS share a multiprocessor.
template <int THREADS_, int ITEMS_, int BLOCKS_> struct SortShape {
  static constexpr int THREADS = THREADS_;
  static constexpr int ITEMS = ITEMS_;
  static constexpr int BLOCKS = BLOCKS_;
  static constexpr uint32_t SIZE = THREADS * ITEMS;
  // Whether a pass loads its tile through shared memory, for want of L1 for plain loads.
  static constexpr bool STAGED = THREADS == 1024;
  static constexpr bool ONE_WAVE = false;
};

// A shape for passes whose tiles all run at once.
template <typename S> struct InOneWave : S {
  static constexpr bool ONE_WAVE = true;
};

// Inputs of up to LIMIT, in the unit of the shape's SIZE, take shape S. Larger ones go on to Next.
template <uint64_t LIMIT, typename S, typename Next> struct UpTo {
  template <typename Use> static auto choose(uint64_t size, Use use) {
    return size <= LIMIT ? use(S{}) : Next::choose(size, use);
  }
  // At least the number of tiles for any input of up to `size`.
  static uint64_t most_tiles(uint64_t size) {
    const uint64_t own = ceil_div(size < LIMIT ? size : LIMIT, S::SIZE),
                   later = Next::most_tiles(size);
    return own > later ? own : later;
  }
};

template <typename S> struct Otherwise {
  template <typename Use> static auto choose(uint64_t, Use use) { return use(S{}); }
  static uint64_t most_tiles(uint64_t size) { return ceil_div(size, S::SIZE); }
};

constexpr uint64_t KB = 1 << 10, MB = 1 << 20;

struct Hopper {
  template <typename Larger> using Tiny = UpTo<4 * KB, Shape<256, 1>, Larger>;
  // 17 MB is the most that 256 tiles hold, and so the most that the look-back does in one round
  // trip.
  using Scan =
      Tiny<UpTo<4 * MB, Shape<256, 5>,
                UpTo<17 * MB, Shape<256, 17, 2, NO_PREFETCH>,
                     UpTo<48 * MB, Shape<128, 15, 2, NO_PREFETCH>, Otherwise<Shape<128, 27, 4>>>>>>;
  using Compact = Tiny<UpTo<2 * MB, Shape<256, 5>, Otherwise<Shape<256, 13, 4, NO_PREFETCH>>>>;
  // 13,728 KB is the most that 132 multiprocessors hold at once. Past that, large tiles lose until
  // they fill the card several times.
  using LargeSegsum = UpTo<20 * MB, Shape<128, 5, 8, NO_PREFETCH>,
                           UpTo<56 * MB, Shape<256, 5, 4, LATER_TILE, 264>,
                                Otherwise<PackingLate<Shape<128, 13, 4, LATER_TILE, 264>>>>>;
  using Segsum = Tiny<UpTo<4 * MB, Shape<256, 5, 4, LATER_TILE, 264>,
                           UpTo<13728 * KB, Shape<128, 13, 4, NO_PREFETCH>, LargeSegsum>>>;
  // The sort's passes, by the bytes of a key and its value. A wave is 264 blocks.
  template <typename Larger>
  using SmallPass = UpTo<1 << 16, InOneWave<SortShape<256, 4, 2>>,
                         UpTo<400000, InOneWave<SortShape<256, 8, 2>>,
                              UpTo<264 * 4096, InOneWave<SortShape<512, 8, 2>>, Larger>>>;
  using Pass4 = SmallPass<Otherwise<SortShape<512, 24, 2>>>;
  using Pass8 =
      SmallPass<UpTo<264 * 6144, InOneWave<SortShape<512, 12, 2>>,
                     UpTo<12 << 20, SortShape<512, 16, 2>, Otherwise<SortShape<1024, 16, 1>>>>>;
  using Pass12 = SmallPass<UpTo<8 << 20, SortShape<384, 14, 2>, Otherwise<SortShape<1024, 12, 1>>>>;
  // Its finishing tiles, by the bits of a key. They hold 4,096 keys and a margin, which is what
  // one pass leaves of 2^20 even keys, and two of 2^28.
  using Finish32 = SortShape<512, 9, 2>;
  using Finish64 = SortShape<512, 9, 2>;
  // The most keys that are ranked by counting in one launch, and in two.
  static constexpr uint32_t COUNTED_KEYS = 132 * WARP;
  static constexpr uint32_t SEARCHED_KEYS = 28 << 10;
};

struct Portable {
  using Scan = UpTo<256 * KB, Shape<256, 1>, Otherwise<Shape<128, 13>>>;
  using Compact = UpTo<256 * KB, Shape<256, 1>, Otherwise<Shape<128, 11>>>;
  using Segsum = UpTo<256 * KB, Shape<256, 1>, Otherwise<Shape<128, 7>>>;
  using Pass4 = UpTo<1 << 17, SortShape<256, 8, 2>, Otherwise<SortShape<256, 24, 1>>>;
  using Pass8 = Pass4;
  using Pass12 = UpTo<1 << 17, SortShape<256, 8, 2>, Otherwise<SortShape<256, 16, 1>>>;
  using Finish32 = SortShape<512, 9, 2>;
  using Finish64 = SortShape<512, 7, 2>;
  static constexpr uint32_t COUNTED_KEYS = 3072;
  static constexpr uint32_t SEARCHED_KEYS = 1 << 14;
};

// These serve every card.
namespace bounds_tuning {
constexpr int THREADS = 512, LOADS = 4, BLOCKS_PER_MULTIPROCESSOR = 2;
}
namespace sort_tuning {
// Small inputs are sorted in runs of this many keys, a power of four, by blocks of these many
// threads.
constexpr uint32_t RUN_KEYS = 1024;
constexpr int RUN_THREADS = 256;
constexpr int ONE_RUN_THREADS = 1024;
// Counting digits: a block, the bytes of keys that each thread has in flight, and the size from
// which a multiprocessor takes two blocks.
constexpr int COUNT_THREADS = 1024;
constexpr int COUNT_BYTES = 32;
constexpr uint32_t COUNT_TWICE_FROM = 1 << 22;
// The sample has one key in SAMPLE_STRIDE, within these limits.
constexpr uint32_t SAMPLE_STRIDE = 1024;
constexpr uint32_t FEWEST_SAMPLES = 256;
constexpr uint32_t MOST_SAMPLES = 4096;
// A look-back reads this many tiles at a time: a round trip lasts as long as a dozen take to start.
constexpr int LOOK_BACK_BATCH = 8;
// Finishing pays if it saves this many passes, or the second number if its bins would be crowded.
constexpr int PASSES_SAVED = 2;
constexpr int PASSES_SAVED_IF_CROWDED = 5;
// A plan takes bins for crowded if it expects them to hold more keys than this.
constexpr float CROWDED_BIN = 8;
// A round of merging waits about as long as a pass over this many keys takes.
constexpr float ROUND_LATENCY_KEYS = 1 << 19;
// Merging may be expected to cost this share of a pass before another pass is preferred.
constexpr float MERGE_ALLOWANCE = 0.6F;
// The largest of many groups is about this much larger than the digits' counts predict.
constexpr float GROUP_MARGIN = 1.06F;
// A key is compared with every other in its bin. A tile whose fullest bin has more keys than the
// first number does that in another way, and past the second number it takes radix passes.
constexpr uint32_t FULLEST_SPARSE_BIN = 11;
constexpr uint32_t FULLEST_DENSE_BIN = 56;
// Keys of up to four digits are only finished from this size.
constexpr uint32_t FINISHES_NARROW_FROM = 120000;
// A small tile is done sooner, and holds the groups that one pass leaves of this many even keys.
using SmallFinish = SortShape<512, 3, 2>;
constexpr uint32_t SMALL_FINISH_UP_TO = 300000;
// A finishing block takes at least this many keys, and at most about this many tiles.
constexpr uint32_t FEWEST_FINISHED = 512;
constexpr uint32_t MOST_FINISHED_TILES = 16;
} // namespace sort_tuning
namespace contacts_tuning {
constexpr int THREADS = 256, SMALL_THREADS = 512;
constexpr unsigned BLOCKS_PER_MULTIPROCESSOR = 8;
constexpr unsigned MATCH_BLOCKS_PER_MULTIPROCESSOR = 12;
constexpr int RECORDS_IN_FLIGHT = 4; // for each thread that makes keys
// Past this capacity, forces and thresholds together are too large for L2.
constexpr uint64_t LOADS_APART_ABOVE = 2 << 20;
} // namespace contacts_tuning
namespace neighbors_tuning {
constexpr int BOUND_THREADS = 256, SEARCH_WARPS = 4, BATCH = 8 * WARP;
// Where there are too few y to give each multiprocessor this many warps, several warps share one y.
constexpr uint32_t BUSY_WARPS = 45, MAX_SLICES = 8;
} // namespace neighbors_tuning
namespace pairs_tuning {
// The kernels that loop over atoms or slots, and how many of their blocks share a multiprocessor.
constexpr int THREADS = 256;
constexpr unsigned RESIDENT_BLOCKS = 4;
constexpr uint32_t MOST_CHUNKS = 1024; // of a prefix sum
// Rows of cells are a half or a third of the cutoff wide from so many atoms in a cube of that side.
constexpr double HALVES_FROM = 40;
constexpr double THIRDS_FROM = 250;
constexpr int CELLS_PER_ROW_WIDTH = 4;
// The search. A group is a power of two, and ends this many cutoffs from its first atom.
constexpr int GROUP = 8;
constexpr int GROUP_CUTOFFS = 2;
// The candidates that each lane has in flight. Shifts leave less shared memory for them.
constexpr int LOADS = 4;
constexpr int LOADS_WITH_SHIFTS = 2;
// On a multiprocessor; half as many in f64.
constexpr int WARPS = 24;
constexpr int WARPS_WITH_SHIFTS = 20;
// Up to about this many atoms, testing every pair takes fewer instructions than using cells.
constexpr uint32_t SMALL_SYSTEM = 256;
} // namespace pairs_tuning
namespace eigen_tuning {
constexpr int PREPARE_THREADS = 1024, THREADS = 256, MAX_GRID_BLOCKS = 256;
// Bisection takes about eight times the passes of one matrix alone, so it pays from that many.
constexpr uint64_t FEWEST_BATCHED = 8;
// Interpolation takes several passes to gather speed, so it pays only with more bits than this to
// find after the grid. Only f64 has that many.
constexpr double MOST_PLAIN_BITS = 16;
// A block with up to this many eigenvalues uses one warp a scheduler, whose passes are shorter.
constexpr uint32_t FEW_EIGENVALUES = 32;
// A bracket that is cut evenly gets this many times the lanes of one that has a guess.
constexpr uint32_t EVEN_CUT_WEIGHT = 4;
} // namespace eigen_tuning
namespace eigvec_tuning {
constexpr int PREPARE_THREADS = 256;
// Small blocks spread a few thousand long recurrences over every multiprocessor.
constexpr int SHOOT_THREADS = 64;
constexpr int JOIN_THREADS = 128;
} // namespace eigvec_tuning

// Waits until the kernel before has ended, then lets a chained one after this start. So at most two
// kernels of a chain are alive at a time.
__device__ __forceinline__ void await_previous() {
#if WM_ARCH >= 900
  asm volatile("griddepcontrol.wait;\ngriddepcontrol.launch_dependents;" ::: "memory");
#endif
}

} // namespace wm
