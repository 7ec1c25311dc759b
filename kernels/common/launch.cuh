// Host-side parts of every library call: NVTX ranges, workspace layout, launches and their status.
#pragma once

#include <cuda_runtime.h>

#include "warpmark/core.h"

namespace wm {

__host__ __device__ constexpr uint64_t ceil_div(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

// A grid of at least one block with `per_block` items each.
inline unsigned grid_for(uint64_t items, uint64_t per_block) {
  return items ? static_cast<unsigned>(ceil_div(items, per_block)) : 1;
}

// An NVTX range that lasts for the scope. NVTX's header is slow to compile, so only core.cu has it.
struct Range {
  explicit Range(const char *name);
  ~Range();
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

// Facts about the current device.
struct alignas(8) Card {
  int multiprocessors;
  bool hopper; // it has Hopper's shared memory and runs code that was compiled for it
};
Card current_card();

// Tells one library call's errors from its caller's. CUDA keeps a thread's last error until it is
// read, so one that the caller has handled may still be pending, and reading it would take it from
// them. Algorithms::run opens a scope; a call made by another call shares the outer one.
class CallScope {
public:
  CallScope() : inherited_(cudaPeekAtLastError()) {
    if (!outermost_)
      outermost_ = this;
  }
  ~CallScope() {
    if (outermost_ == this)
      outermost_ = nullptr;
  }
  CallScope(const CallScope &) = delete;
  CallScope &operator=(const CallScope &) = delete;

  // Takes what a CUDA function returned to this call.
  static void note(cudaError_t error) {
    if (outermost_ && error != cudaSuccess)
      outermost_->failed_ = true;
  }
  static bool noted_failure() { return outermost_ && outermost_->failed_; }

  // Finds errors that nobody noted, unless they equal the one that was pending already.
  static bool last_error_is_new() {
    const cudaError_t last = cudaPeekAtLastError();
    return last != cudaSuccess && !(outermost_ && last == outermost_->inherited_);
  }

private:
  static thread_local CallScope *outermost_;
  cudaError_t inherited_;
  bool failed_ = false;
};

struct Launch {
  dim3 blocks;
  int threads;
  size_t shared_bytes;
  cudaStream_t stream;
  // On Hopper the kernel may start while the one before it runs. It must call await_previous.
  bool chained = false;
};

// Use this and not <<<...>>>, which throws the launch's own status away.
template <typename... Params, typename... Args>
void launch(Launch how, void (*kernel)(Params...), Args... args) {
  // Past 48 KB a kernel has to ask. This leaves 16 KB of those for its static shared memory.
  constexpr size_t UNASKED_SHARED_BYTES = 32 << 10;
  if (CallScope::noted_failure())
    return; // this kernel would read what the failed one never wrote
  if (how.shared_bytes > UNASKED_SHARED_BYTES)
    CallScope::note(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                         static_cast<int>(how.shared_bytes)));
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = {
      how.blocks,       static_cast<unsigned>(how.threads),
      how.shared_bytes, how.stream,
      &early,           how.chained && current_card().hopper ? 1U : 0U};
  CallScope::note(cudaLaunchKernelEx(&config, kernel, args...));
}

// Whether this call's launches worked. CUDA's last error stays in place for the caller to read.
inline wm_status launch_status() {
  return CallScope::noted_failure() || CallScope::last_error_is_new() ? WM_ERROR_CUDA : WM_OK;
}

} // namespace wm
