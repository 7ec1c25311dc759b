/* Opens the card, describes it, and holds the case's graph. */
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>
#include <string.h>

#include "harness/gpu/internal.h"
#include "harness/tool.h"
#include "support/text.h"

gpu_card card;
static cudaGraphExec_t recorded;

bool note(cudaError_t error) {
  if (card.first_error == cudaSuccess)
    card.first_error = error;
  return error == cudaSuccess;
}

static int attribute(enum cudaDeviceAttr which) {
  int value = 0;
  note(cudaDeviceGetAttribute(&value, which, card.number));
  return value;
}

/* CUDA writes 13.0 as 13000. */
static char *cuda_version_text(int version) {
  return format("%d.%d", version / 1000, version % 1000 / 10);
}

static void describe_software(result_run *run) {
  char line[64] = "";
  FILE *const file = fopen("/sys/module/nvidia/version", "r");
  if (file && fgets(line, sizeof line, file))
    set_text(&run->driver, trim(line));
  if (file)
    fclose(file);
  int version = 0;
  note(cudaDriverGetVersion(&version));
  run->driver_cuda = cuda_version_text(version);
  run->toolkit = cuda_version_text(CUDART_VERSION);
  const int cub = cub_version();
  run->cub = format("%d.%d.%d", cub / 100000, cub / 100 % 1000, cub % 100);
}

/* As nvidia-smi writes it: GPU, then groups of 4, 2, 2, 2 and 6 bytes. */
static char *uuid_text(const cudaUUID_t *uuid) {
  phrases text = {.separator = ""};
  add_phrase(&text, "GPU");
  for (size_t i = 0; i < sizeof uuid->bytes; i++) {
    const bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
    add_phrase(&text, "%s%02x", starts_group ? "-" : "", (unsigned char)uuid->bytes[i]);
  }
  return end_phrases(&text, "");
}

static void describe(result_run *run) {
  const struct cudaDeviceProp *const about = &card.properties;
  result_device *const device = &run->device;
  set_text(&device->name, about->name);
  device->gpu = true;
  device->uuid = uuid_text(&about->uuid);
  device->compute_capability = format("%d.%d", about->major, about->minor);
  const int compiled = compiled_architecture();
  if (compiled)
    device->compiled_for = format("%d.%d", compiled / 10, compiled % 10);
  device->multiprocessors = about->multiProcessorCount;
  device->memory_bytes = (double)about->totalGlobalMem;
  device->l2_bytes = about->l2CacheSize;
  device->max_clock_mhz = attribute(cudaDevAttrClockRate) / 1000.0;
  device->memory_clock_mhz = attribute(cudaDevAttrMemoryClockRate) / 1000.0;
  describe_software(run);
}

static void watch_card(void) {
  char address[32] = "";
  char *const uuid = uuid_text(&card.properties.uuid);
  note(cudaDeviceGetPCIBusId(address, sizeof address, card.number));
  monitor_open(uuid, address);
  free(uuid);
}

static graph_outcome record(const job *work) {
  if (recorded)
    note(cudaGraphExecDestroy(recorded));
  recorded = NULL;
  note(cudaStreamBeginCapture(card.stream, cudaStreamCaptureModeRelaxed));
  work->call(work->context);
  cudaGraph_t graph = NULL;
  const cudaError_t ended = cudaStreamEndCapture(card.stream, &graph);
  const bool ready =
      ended == cudaSuccess && cudaGraphInstantiate(&recorded, graph, 0) == cudaSuccess;
  if (graph)
    note(cudaGraphDestroy(graph));
  cudaGetLastError(); /* a refused capture is an answer, not a fault */
  if (ended == cudaErrorStreamCaptureUnjoined)
    return GRAPH_UNJOINED;
  return ready ? GRAPH_RECORDED : GRAPH_REFUSED;
}

static void replay(void) { note(cudaGraphLaunch(recorded, card.stream)); }

static int take_error(void) { return (int)cudaGetLastError(); }

static cuda_error explain(int code) {
  const char *const name = cudaGetErrorName((cudaError_t)code);
  if (strncmp(name, "cuda", strlen("cuda")) != 0) /* "unrecognized error code" */
    return (cuda_error){0};
  return (cuda_error){name, cudaGetErrorString((cudaError_t)code),
                      code == cudaErrorMemoryAllocation};
}

static void set_profiling(bool on) { note(on ? cudaProfilerStart() : cudaProfilerStop()); }
static void push_range(const char *name) { nvtxRangePushA(name); }
static void pop_range(void) { nvtxRangePop(); }

gpu_state gpu_open(int device, bool capturing, const gpu_api **api, wm_error *error) {
  static gpu_api table = {.space = &DEVICE_SPACE,
                          .describe = describe,
                          .measure_ceilings = measure_ceilings,
                          .measure_peak = measure_peak,
                          .calibrate = calibrate_timer,
                          .time = time_job,
                          .tick_us = timer_tick_us,
                          .state = read_card_state,
                          .evict = evict_l2,
                          .set_profiling = set_profiling,
                          .probe = probe_streams,
                          .spoil_shared = spoil_shared_memory,
                          .keep_busy = keep_busy,
                          .restore_settings = restore_settings,
                          .record = record,
                          .replay = replay,
                          .capture = capture_job,
                          .take_error = take_error,
                          .explain = explain,
                          .push_range = push_range,
                          .pop_range = pop_range};
  *api = NULL;
  int count = 0;
  int driver = 0;
  /* Starting the driver takes a while, and holds up other processes, even if it may use no card. */
  const char *const visible = getenv("CUDA_VISIBLE_DEVICES");
  if (visible && !*visible) {
    wm_fail(error, "no GPU: CUDA_VISIBLE_DEVICES is empty");
    return GPU_ABSENT;
  }
  if (capturing)
    capture_open();
  const cudaError_t found = cudaGetDeviceCount(&count);
  if (found != cudaSuccess) {
    cudaDriverGetVersion(&driver);
    wm_fail(error, "no GPU: %s",
            driver ? cudaGetErrorString(found) : "the NVIDIA driver is not installed");
    return GPU_ABSENT;
  }
  if (device >= count) {
    wm_fail(error, "--device %d: the devices are numbered 0 to %d", device, count - 1);
    return GPU_BAD_NUMBER;
  }
  card.number = device;
  if (note(cudaSetDevice(device)) && note(cudaGetDeviceProperties(&card.properties, device)) &&
      note(cudaStreamCreateWithFlags(&card.stream, cudaStreamNonBlocking))) {
    /* A timed case gets new memory, as an application would, and a tool must see each free. */
    space_open(!capturing && !attached_tool());
    settings_open();
    fences_open();
    timer_open();
    watch_card();
  }
  if (!DEVICE_SPACE.finish(error)) {
    fail_within(error, "device %d cannot be used", device);
    return GPU_BROKEN;
  }
  table.stream = card.stream;
  *api = &table;
  return GPU_OPEN;
}
