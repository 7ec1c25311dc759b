#include <atomic>

#include "kernels/common/tuning.cuh"

namespace wm {
namespace {

__global__ void architecture_probe() {}

bool probe(int device) {
  cudaFuncAttributes compiled{};
  int shared_bytes = 0;
  cudaFuncGetAttributes(&compiled, architecture_probe);
  cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerMultiprocessor, device);
  return compiled.ptxVersion >= 90 && shared_bytes >= 228 << 10;
}

} // namespace

bool runs_hopper_code() {
  enum : char { UNKNOWN, NO, YES };
  static std::atomic<char> answers[64];
  int device = 0;
  cudaGetDevice(&device);
  if (device >= 64)
    return probe(device);
  if (answers[device] == UNKNOWN)
    answers[device] = probe(device) ? YES : NO;
  return answers[device] == YES;
}

} // namespace wm
