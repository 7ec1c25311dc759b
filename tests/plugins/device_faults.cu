#include <nvtx3/nvToolsExt.h>

#include "faults.h"

namespace {

__device__ uint64_t clock_ns() {
  uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void scan_with(fault which, wm_scan_args args, uint32_t *workspace, uint64_t delay_ns) {
  for (const uint64_t start = clock_ns(); clock_ns() - start < delay_ns;) {
  }
  faulty_scan(which, static_cast<uint32_t *>(const_cast<void *>(args.in)),
              static_cast<uint32_t *>(args.out), args.n, workspace);
}

// Indexing an array by a run-time value puts it in local memory.
__global__ void uses_local_memory(uint32_t *word, uint32_t index) {
  volatile uint32_t scratch[64];
  for (uint32_t i = 0; i < 64; i++)
    scratch[(i + index) % 64] = 0;
  *word = scratch[index % 64];
}

uint32_t *words(const wm_call *call) { return static_cast<uint32_t *>(call->workspace.memory); }

int launch(fault which, const wm_call *call, cudaStream_t stream, uint64_t delay_ns = 0) {
  scan_with<<<1, 1, 0, stream>>>(which, wm_scan_args_of(call), words(call), delay_ns);
  return cudaGetLastError();
}

#define AS_FUNCTION(name)                                                                          \
  int name(const wm_call *call) { return launch(FAULT_##name, call, call->stream); }
PLANTED_FAULTS(AS_FUNCTION)

cudaStream_t side() {
  static cudaStream_t stream = nullptr;
  if (!stream)
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

void order(cudaStream_t earlier, cudaStream_t later) {
  static cudaEvent_t event = nullptr;
  if (!event)
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaEventRecord(event, earlier);
  cudaStreamWaitEvent(later, event);
}

int default_stream(const wm_call *call) { return launch(FAULT_right, call, nullptr); }
int side_stream(const wm_call *call) { return launch(FAULT_right, call, side()); }
int slow_side_stream(const wm_call *call) { return launch(FAULT_right, call, side(), 5000000); }

int unjoined(const wm_call *call) {
  order(call->stream, side());
  return side_stream(call);
}

int joined(const wm_call *call) {
  const int error = unjoined(call);
  order(side(), call->stream);
  return error;
}

int synchronises(const wm_call *call) { return right(call) | cudaStreamSynchronize(call->stream); }

int illegal_address(const wm_call *call) {
  if (call->c->n == 0)
    uses_local_memory<<<1, 1, 0, call->stream>>>(nullptr, 0);
  return right(call);
}

// The kernel ends by itself after 5 s.
int hangs(const wm_call *call) { return launch(FAULT_right, call, call->stream, 5000000000); }

int bad_launch(const wm_call *call) {
  uses_local_memory<<<1, 4096, 0, call->stream>>>(words(call), 0);
  return cudaGetLastError();
}

// Two kernels of known shape and duration in nested ranges.
int annotated(const wm_call *call) {
  nvtxRangePushA("outer");
  uses_local_memory<<<dim3(3, 2), 96, 40 << 10, call->stream>>>(words(call) + 1,
                                                                static_cast<uint32_t>(call->c->n));
  nvtxRangePushA("inner");
  const int error = launch(FAULT_right, call, call->stream, 200000);
  nvtxRangePop();
  nvtxRangePop();
  return error;
}

#define ENTRY(name) {"scan", #name, name, 0, nullptr, fault_workspace_bytes, nullptr, nullptr},
const wm_impl IMPLS[] = {ENTRY(illegal_address) ENTRY(hangs) ENTRY(bad_launch) ENTRY(default_stream)
                             ENTRY(side_stream) ENTRY(slow_side_stream) ENTRY(unjoined)
                                 ENTRY(joined) ENTRY(synchronises) ENTRY(annotated)
                                     PLANTED_FAULTS(ENTRY){}};

} // namespace

const wm_plugin wm_plugin_table = {WM_PLUGIN_VERSION, IMPLS, nullptr};
