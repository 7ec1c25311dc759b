// Host-side parts of every library call: NVTX ranges, workspace layout and launch status.
#pragma once

#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include "warpmark/core.h"

namespace wm {

__host__ __device__ constexpr uint64_t ceil_div(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

// A grid of at least one block with `per_block` items each.
inline unsigned grid_for(uint64_t items, uint64_t per_block) {
  return items ? static_cast<unsigned>(ceil_div(items, per_block)) : 1;
}

// An NVTX range that lasts for the scope.
struct Range {
  explicit Range(const char *name) { nvtxRangePushA(name); }
  ~Range() { nvtxRangePop(); }
  Range(const Range &) = delete;
  Range &operator=(const Range &) = delete;
};

// Lays arrays out in a workspace. Without one it only measures, so a call and its size query share
// one layout.
class Carver {
public:
  Carver() = default;
  explicit Carver(wm_workspace workspace)
      : memory_(static_cast<char *>(workspace.memory)), size_(memory_ ? workspace.bytes : 0),
        skip_((ALIGNMENT - reinterpret_cast<uintptr_t>(memory_) % ALIGNMENT) % ALIGNMENT) {}

  template <typename T> T *take(uint64_t count) {
    const size_t start = used_;
    used_ += ceil_div(count * sizeof(T), ALIGNMENT) * ALIGNMENT;
    return fits() ? reinterpret_cast<T *>(memory_ + skip_ + start) : nullptr;
  }
  wm_workspace take_workspace(size_t bytes) { return {take<char>(bytes), bytes}; }
  size_t bytes() const { return used_ + ALIGNMENT; }
  size_t bytes_left() const { return fits() ? size_ - bytes() : 0; }
  bool fits() const { return bytes() <= size_; }

private:
  static constexpr size_t ALIGNMENT = 256;
  char *memory_ = nullptr;
  size_t size_ = 0, skip_ = 0, used_ = 0;
};

// The size of a workspace layout: any struct whose constructor takes a Carver first.
template <typename Layout, typename... Args> size_t layout_bytes(Args... args) {
  Carver carver;
  static_cast<void>(Layout(carver, args...));
  return carver.bytes();
}

// Leaves the error in place for the caller's cudaGetLastError().
inline wm_status launch_status() {
  return cudaPeekAtLastError() == cudaSuccess ? WM_OK : WM_ERROR_CUDA;
}

} // namespace wm
