// A least-significant-digit radix sort after PhysX: 4-bit digits, and two launches a pass on 32
// blocks. The first counts each block's digits; the second ranks its keys with a scan and scatters
// them. Bound by latency: 32 blocks use a small part of the card. Race-free and stable because the
// counts give each block and digit its own part of the output. Keys past the end are never counted,
// so no padding value can be mistaken for a key.
#include "kernels/common/strip.cuh"
#include "kernels/device/block.cuh"
#include "kernels/sort/sort.cuh"

namespace wm {
namespace {

constexpr int THREADS = 256, ITEMS = 4, TILE = THREADS * ITEMS, BITS = 4, DIGITS = 1 << BITS;

// Sixteen 16-bit counters, which one block scan handles together.
struct Counters {
  uint64_t a, b, c, d;
  static __device__ Counters one(uint32_t digit) {
    const uint64_t bit = 1ULL << (digit % 4 * 16);
    const uint32_t word = digit / 4;
    return {word == 0 ? bit : 0, word == 1 ? bit : 0, word == 2 ? bit : 0, word == 3 ? bit : 0};
  }
  __device__ Counters operator+(Counters o) const { return {a + o.a, b + o.b, c + o.c, d + o.d}; }
  __device__ uint32_t operator[](uint32_t digit) const {
    const uint64_t low = digit & 4 ? b + 0 : a + 0, high = digit & 4 ? d + 0 : c + 0;
    return static_cast<uint32_t>((digit & 8 ? high : low) >> (digit % 4 * 16)) & 0xFFFF;
  }
};

// `counts` is indexed by digit, then by block: the order of the output.
template <typename Key>
__global__ void __launch_bounds__(THREADS)
    count_digits(const Key *keys, uint64_t n, Digit digit, uint32_t *counts) {
  __shared__ uint32_t histogram[DIGITS];
  if (threadIdx.x < DIGITS)
    histogram[threadIdx.x] = 0;
  __syncthreads();
  const Strip strip(n, blockIdx.x, CLASSIC_BLOCKS, TILE);
#pragma unroll 4
  for (uint64_t i = strip.begin + threadIdx.x; i < strip.end; i += THREADS)
    atomicAdd(&histogram[digit(keys[i])], 1);
  __syncthreads();
  if (threadIdx.x < DIGITS)
    counts[threadIdx.x * CLASSIC_BLOCKS + blockIdx.x] = histogram[threadIdx.x];
}

template <typename Key>
__global__ void __launch_bounds__(THREADS)
    scatter_digits(const Key *keys, const uint32_t *values, uint64_t n, Digit digit,
                   const uint32_t *counts, Pairs<Key> out) {
  static_assert(DIGITS * CLASSIC_BLOCKS == 2 * THREADS, "each thread scans two counts");
  __shared__ uint32_t next[DIGITS];
  const unsigned even = 2 * threadIdx.x;
  const uint32_t before = block_scan<THREADS>(counts[even] + counts[even + 1]).before;
  if (even % CLASSIC_BLOCKS / 2 == blockIdx.x / 2)
    next[even / CLASSIC_BLOCKS] = before + (blockIdx.x % 2 ? counts[even] : 0);

  const Strip strip(n, blockIdx.x, CLASSIC_BLOCKS, TILE);
  for (uint64_t tile = strip.begin; tile < strip.end; tile += TILE) {
    const uint64_t first = tile + static_cast<uint64_t>(threadIdx.x) * ITEMS;
    Key key[ITEMS] = {};
    uint32_t value[ITEMS] = {};
    Counters own{};
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
      if (first + i < n) {
        key[i] = keys[first + i];
        value[i] = values[first + i];
        own = own + Counters::one(digit(key[i]));
      }
    Scanned<Counters> ranks = block_scan<THREADS>(own);
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
      if (first + i < n) {
        const uint32_t d = digit(key[i]), to = next[d] + ranks.before[d];
        out.keys[to] = key[i];
        out.values[to] = value[i];
        ranks.before = ranks.before + Counters::one(d);
      }
    __syncthreads();
    if (threadIdx.x < DIGITS)
      next[threadIdx.x] += ranks.total[threadIdx.x];
  }
}

struct Layout {
  uint32_t *counts;
  char *keys;
  uint32_t *values;
  Layout(Carver &carver, const wm_sort_args &args)
      : counts(carver.take<uint32_t>(static_cast<uint64_t>(DIGITS) * CLASSIC_BLOCKS)),
        keys(carver.take<char>(args.n * wm_type_bytes(args.type))),
        values(carver.take<uint32_t>(args.n)) {}
};

template <typename Key>
void sort(const wm_sort_args &args, const Layout &layout, cudaStream_t stream) {
  const Pairs<Key> sides[] = {{static_cast<Key *>(args.sorted_keys), args.sorted_values},
                              {reinterpret_cast<Key *>(layout.keys), layout.values}};
  const Key *keys = static_cast<const Key *>(args.keys);
  const uint32_t *values = args.values;
  // An empty range of bits still takes one pass, which copies.
  const unsigned passes = grid_for(args.end_bit - args.begin_bit, BITS);
  for (unsigned pass = 0; pass < passes; pass++) {
    const Range range("sort.pass");
    const Digit digit(args.begin_bit + pass * BITS, args.end_bit, BITS);
    const Pairs<Key> out = sides[(passes - 1 - pass) % 2];
    count_digits<<<CLASSIC_BLOCKS, THREADS, 0, stream>>>(keys, args.n, digit, layout.counts);
    scatter_digits<<<CLASSIC_BLOCKS, THREADS, 0, stream>>>(keys, values, args.n, digit,
                                                           layout.counts, out);
    keys = out.keys;
    values = out.values;
  }
}

size_t workspace_bytes(const wm_sort_args &largest) { return layout_bytes<Layout>(largest); }

wm_status run(const wm_sort_args &args, wm_workspace workspace, cudaStream_t stream) {
  Carver carver(workspace);
  const Layout layout(carver, args);
  if (!carver.fits())
    return WM_ERROR_WORKSPACE;
  (args.type == WM_U32 ? sort<uint32_t> : sort<uint64_t>)(args, layout, stream);
  return launch_status();
}

} // namespace

const Algorithm<wm_sort_args> SORT_CLASSIC = {workspace_bytes, run};

} // namespace wm
