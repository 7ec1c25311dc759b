// Kernels that go over a case's buffers and guard bands. A case has dozens of such spans and visits
// them dozens of times, so one launch takes a whole list, with a row of blocks for each span.
#include <algorithm>

#include "harness/gpu/probes.h"

namespace {

constexpr unsigned THREADS = 256;

struct SpanList {
  span spans[MAX_SPANS];
};

struct PatternList {
  uint16_t patterns[MAX_SPANS];
};

SpanList list_of(const span *spans, size_t count) {
  SpanList list = {};
  std::copy_n(spans, count, list.spans);
  return list;
}

dim3 grid_for(const span *spans, size_t count) {
  constexpr size_t BYTES_PER_BLOCK = 8192;
  constexpr size_t MAX_BLOCKS = 2048;
  size_t longest = 0;
  for (size_t i = 0; i < count; i++)
    longest = std::max(longest, spans[i].bytes);
  const size_t blocks = std::min(longest / BYTES_PER_BLOCK + 1, MAX_BLOCKS);
  return {static_cast<unsigned>(blocks), static_cast<unsigned>(count)};
}

__device__ size_t first_index() { return static_cast<size_t>(blockIdx.x) * THREADS + threadIdx.x; }
__device__ size_t index_stride() { return static_cast<size_t>(gridDim.x) * THREADS; }

__device__ bool is_whole_words(span memory) {
  return (reinterpret_cast<uintptr_t>(memory.data) | memory.bytes) % sizeof(uint32_t) == 0;
}

// SplitMix64, as in wm_random.
__device__ uint64_t hash(uint64_t key, uint64_t index) {
  uint64_t x = key + (index + 1) * 0x9E3779B97F4A7C15U;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9U;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBU;
  return x ^ (x >> 31);
}

template <typename Word> __device__ uint64_t digest_words(span memory, uint64_t key) {
  const Word *const words = static_cast<const Word *>(memory.data);
  uint64_t sum = 0;
#pragma unroll 4
  for (size_t i = first_index(); i < memory.bytes / sizeof(Word); i += index_stride())
    sum += hash(key + words[i], i);
  return sum;
}

__global__ void harness_digest(const SpanList list, unsigned long long *sum) {
  const span memory = list.spans[blockIdx.y];
  const uint64_t key = hash(0, blockIdx.y);
  unsigned long long own = is_whole_words(memory) ? digest_words<uint32_t>(memory, key)
                                                  : digest_words<uint8_t>(memory, key);
  for (int bits = 16; bits > 0; bits /= 2)
    own += __shfl_xor_sync(0xFFFFFFFF, own, bits);
  if (threadIdx.x % 32 == 0 && own != 0)
    atomicAdd(sum, own);
}

// The mask changes a number's low bits and its high ones, and leaves a float of ordinary size.
template <typename Word> __device__ void scramble_words(span memory) {
  constexpr uint32_t MASK = 0x81A55A5B;
  Word *const words = static_cast<Word *>(memory.data);
  for (size_t i = first_index(); i < memory.bytes / sizeof(Word); i += index_stride())
    words[i] ^= static_cast<Word>(MASK);
}

__global__ void harness_scramble(const SpanList list) {
  const span memory = list.spans[blockIdx.y];
  if (is_whole_words(memory))
    scramble_words<uint32_t>(memory);
  else
    scramble_words<uint8_t>(memory);
}

__global__ void harness_pattern(const SpanList list, const PatternList wanted) {
  const span memory = list.spans[blockIdx.y];
  const uint16_t pattern = wanted.patterns[blockIdx.y];
  uint8_t *const to = static_cast<uint8_t *>(memory.data);
  for (size_t i = first_index(); i < memory.bytes; i += index_stride())
    to[i] = static_cast<uint8_t>(reinterpret_cast<uintptr_t>(to + i) % 2 ? pattern >> 8 : pattern);
}

} // namespace

void launch_digest(const span *spans, size_t count, uint64_t *sum, cudaStream_t stream) {
  if (count > 0)
    harness_digest<<<grid_for(spans, count), THREADS, 0, stream>>>(
        list_of(spans, count), reinterpret_cast<unsigned long long *>(sum));
}

void launch_scramble(const span *spans, size_t count, cudaStream_t stream) {
  if (count > 0)
    harness_scramble<<<grid_for(spans, count), THREADS, 0, stream>>>(list_of(spans, count));
}

void launch_patterns(const span *spans, const uint16_t *patterns, size_t count,
                     cudaStream_t stream) {
  PatternList wanted = {};
  std::copy_n(patterns, count, wanted.patterns);
  if (count > 0)
    harness_pattern<<<grid_for(spans, count), THREADS, 0, stream>>>(list_of(spans, count), wanted);
}
