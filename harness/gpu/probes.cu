#include "harness/gpu/probes.h"

#include <cub/version.cuh>
#include <cuda_occupancy.h>
#include <cxxabi.h>
#include <math.h>

#include "harness/gpu/clock.cuh"

namespace {

constexpr int THREADS = 256;
constexpr int READS_PER_THREAD = STREAM_GRAIN / (THREADS * sizeof(uint4)) / 4;

__global__ void harness_gate(gate_flags *flags, uint64_t patience_ns) {
  const uint64_t start = clock_ns();
  while (!flags->open)
    if (clock_ns() - start > patience_ns) {
      flags->gave_up = 1;
      return;
    }
}

__global__ void harness_spin(uint64_t duration_ns) {
  const uint64_t start = clock_ns();
  while (clock_ns() - start < duration_ns) {
  }
}

__global__ void harness_empty() {}

__global__ void harness_read(const uint4 *from, uint32_t *sink) {
  from += static_cast<size_t>(blockIdx.x) * THREADS * READS_PER_THREAD + threadIdx.x;
  uint32_t folded = 0;
#pragma unroll
  for (size_t i = 0; i < READS_PER_THREAD; i++) {
    const uint4 chunk = from[i * THREADS];
    folded ^= chunk.x ^ chunk.y ^ chunk.z ^ chunk.w;
  }
  if (folded == 0x9E3779B9) // rarely true, but the loads must happen to find out
    *sink = folded;
}

__global__ void harness_copy(uint4 *to, const uint4 *from) {
  const size_t i = static_cast<size_t>(blockIdx.x) * THREADS + threadIdx.x;
  to[i] = from[i];
}

} // namespace

void launch_gate(gate_flags *flags, uint64_t patience_ns, cudaStream_t stream) {
  harness_gate<<<1, 1, 0, stream>>>(flags, patience_ns);
}

void launch_spin(uint64_t duration_ns, cudaStream_t stream) {
  harness_spin<<<1, 1, 0, stream>>>(duration_ns);
}

void launch_empty(cudaStream_t stream) { harness_empty<<<1, 1, 0, stream>>>(); }

void launch_read(const void *from, size_t bytes, uint32_t *sink, cudaStream_t stream) {
  const auto blocks = static_cast<unsigned>(bytes / sizeof(uint4) / THREADS / READS_PER_THREAD);
  harness_read<<<blocks, THREADS, 0, stream>>>(static_cast<const uint4 *>(from), sink);
}

void launch_copy(void *to, const void *from, size_t bytes, cudaStream_t stream) {
  const auto blocks = static_cast<unsigned>(bytes / sizeof(uint4) / THREADS);
  harness_copy<<<blocks, THREADS, 0, stream>>>(static_cast<uint4 *>(to),
                                               static_cast<const uint4 *>(from));
}

double theoretical_occupancy(const cudaDeviceProp *device, launch_resources launch,
                             const char **limit) {
  const cudaOccDeviceProp properties(*device);
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = device->maxThreadsPerBlock;
  kernel.numRegs = launch.registers;
  kernel.sharedSizeBytes = launch.static_shared_bytes;
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = launch.dynamic_shared_bytes;
  kernel.numBlockBarriers = 1;
  cudaOccDeviceState state;
  state.carveoutConfig = launch.carveout_percent;
  cudaOccResult result{};
  *limit = "unknown";
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &kernel, &state, launch.threads,
                                              launch.dynamic_shared_bytes) != CUDA_OCC_SUCCESS)
    return NAN;
  const struct {
    unsigned factor;
    const char *name;
  } limits[] = {{OCC_LIMIT_BLOCKS, "blocks"},
                {OCC_LIMIT_SHARED_MEMORY, "shared memory"},
                {OCC_LIMIT_REGISTERS, "registers"},
                {OCC_LIMIT_WARPS, "warps"}};
  for (const auto &candidate : limits)
    if (result.limitingFactors & candidate.factor)
      *limit = candidate.name;
  const int warps = (launch.threads + device->warpSize - 1) / device->warpSize;
  return static_cast<double>(result.activeBlocksPerMultiprocessor * warps * device->warpSize) /
         device->maxThreadsPerMultiProcessor;
}

char *demangle(const char *name) {
  return name[0] == '_' ? abi::__cxa_demangle(name, nullptr, nullptr, nullptr) : nullptr;
}

int compiled_architecture(void) {
  cudaFuncAttributes compiled{};
  return cudaFuncGetAttributes(&compiled, harness_empty) == cudaSuccess ? compiled.ptxVersion : 0;
}

int cub_version(void) { return CUB_VERSION; }
