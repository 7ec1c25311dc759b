// Kernels that make the card unkind to a kernel under test, so that its mistakes show.
#include "harness/gpu/clock.cuh"
#include "harness/gpu/probes.h"

namespace {

constexpr unsigned THREADS = 256;

constexpr unsigned GARBAGE_KINDS = 4;
__constant__ const uint32_t GARBAGE[GARBAGE_KINDS] = {0x7FFB7FFB, 0x7B7B7B7B, 0xFB7BFB7B, 3};

// Each block takes all the shared memory that one may have, so no two fit on a multiprocessor. A
// sum shows a NaN, but a minimum or a maximum passes over it, so the words take turns at being NaN,
// huge, hugely negative and tiny.
__global__ void harness_spoil_shared(unsigned words, unsigned turn) {
  extern __shared__ volatile uint32_t memory[];
  const uint32_t garbage = GARBAGE[(threadIdx.x + turn) % GARBAGE_KINDS];
  for (unsigned i = threadIdx.x; i < words; i += blockDim.x)
    memory[i] = garbage;
}

// Keeps the memory system busy with scattered reads until the time is up.
__global__ void harness_noise(uint32_t *words, size_t count, uint64_t duration_ns) {
  constexpr size_t STRIDE = 1000003; // a prime, so that the reads wander over the whole buffer
  const uint64_t start = clock_ns();
  size_t at = (static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x) % count;
  while (clock_ns() - start < duration_ns) {
    static_cast<void>(static_cast<volatile uint32_t *>(words)[at]);
    at = (at + STRIDE) % count;
  }
}

} // namespace

cudaError_t launch_spoil_shared(const cudaDeviceProp *device, cudaStream_t stream) {
  const size_t bytes = device->sharedMemPerBlockOptin;
  static const cudaError_t allowed = cudaFuncSetAttribute(
      harness_spoil_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes));
  static unsigned turn = 0;
  // Twice as many blocks as needed, in case the first ones finish before the last are placed.
  const auto blocks = static_cast<unsigned>(2 * device->multiProcessorCount);
  harness_spoil_shared<<<blocks, THREADS, bytes, stream>>>(
      static_cast<unsigned>(bytes / sizeof(uint32_t)), turn++);
  return allowed;
}

void launch_noise(uint32_t *words, size_t bytes, unsigned blocks, uint64_t duration_ns,
                  cudaStream_t stream) {
  constexpr unsigned NOISE_THREADS = 512;
  harness_noise<<<blocks, NOISE_THREADS, 0, stream>>>(words, bytes / sizeof *words, duration_ns);
}
