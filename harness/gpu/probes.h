/* The harness's own kernels, and the calls that need C++. */
#ifndef WARPMARK_HARNESS_GPU_PROBES_H
#define WARPMARK_HARNESS_GPU_PROBES_H

#include <cuda_runtime_api.h>
#include <stdint.h>

#include "harness/memory/span.h"

#ifdef __cplusplus
extern "C" {
#endif

/* In host memory that the device can reach. */
typedef struct {
  volatile uint32_t open;
  volatile uint32_t gave_up;
} gate_flags;

void launch_gate(gate_flags *flags, uint64_t patience_ns, cudaStream_t stream);
void launch_spin(uint64_t duration_ns, cudaStream_t stream);
void launch_empty(cudaStream_t stream);
/* `bytes` is a multiple of STREAM_GRAIN. `sink` is a word that may be overwritten. */
enum { STREAM_GRAIN = 1 << 16 };
void launch_read(const void *from, size_t bytes, uint32_t *sink, cudaStream_t stream);
void launch_copy(void *to, const void *from, size_t bytes, cudaStream_t stream);

/* hazards.cu */
cudaError_t launch_spoil_shared(const struct cudaDeviceProp *device, cudaStream_t stream);
void launch_noise(uint32_t *words, size_t bytes, unsigned blocks, uint64_t duration_ns,
                  cudaStream_t stream);

/* spans.cu. Each takes up to MAX_SPANS spans, of which some may be empty. */
/* Adds a hash of each word and its position to `sum`. */
void launch_digest(const span *spans, size_t count, uint64_t *sum, cudaStream_t stream);
/* Changes every word, in a way that a second launch undoes. */
void launch_scramble(const span *spans, size_t count, cudaStream_t stream);
void launch_patterns(const span *spans, const uint16_t *patterns, size_t count,
                     cudaStream_t stream);

typedef struct {
  int threads;
  int registers;
  size_t static_shared_bytes;
  size_t dynamic_shared_bytes;
  int carveout_percent; /* -1 if the kernel has no preference */
} launch_resources;

/* The share of a multiprocessor's warps that the launch can keep resident, or NaN. */
double theoretical_occupancy(const struct cudaDeviceProp *device, launch_resources launch,
                             const char **limit);

/* For the caller to free. NULL if the name is not mangled. */
char *demangle(const char *name);

/* What the code that the current card runs was written for, such as 75. Zero if it has none. */
int compiled_architecture(void);

int cub_version(void);

#ifdef __cplusplus
}
#endif
#endif
