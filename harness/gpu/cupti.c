/* Collects launches from CUPTI, which is loaded at run time so that the program
 * starts without it. */
#include <cupti.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "harness/gpu/internal.h"
#include "harness/gpu/nvtx.h"
#include "harness/gpu/trace.h"

/* Later versions of this record only add fields. */
typedef CUpti_ActivityKernel9 kernel_record;

enum { BUFFER_BYTES = 1 << 20 };
/* How long a chained launch waits changes by several microseconds from call to call. */
enum { MAX_TRACED_CALLS = 40 };
static const double TRACING_BUDGET_S = 0.05;

static const CUpti_ActivityKind KINDS[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                           CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER};

#define CUPTI_FUNCTIONS(X)                                                                         \
  X(cuptiActivityRegisterCallbacks)                                                                \
  X(cuptiActivityEnable)                                                                           \
  X(cuptiActivityDisable)                                                                          \
  X(cuptiActivityFlushAll)                                                                         \
  X(cuptiActivityGetNextRecord)                                                                    \
  X(cuptiEnableCallback)                                                                           \
  X(cuptiSubscribe)                                                                                \
  X(cuptiGetResultString)                                                                          \
  X(cuptiGetTimestamp)

static struct {
#define DECLARE(name) __typeof__(name) *(name);
  CUPTI_FUNCTIONS(DECLARE)
  bool loaded;
  bool has_traced;
  CUpti_SubscriberHandle subscriber;
  wm_error why_not;
} cupti;

/* CUPTI may deliver buffers on a thread of its own. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static trace collected;

void capture_open(void) {
  char *const name = format("libcupti.so.%d", CUDART_VERSION / 1000);
  void *const library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  free(name);
  cupti.loaded = library != NULL;
#define LOAD(name) cupti.loaded = cupti.loaded && (*(void **)&cupti.name = dlsym(library, #name));
  CUPTI_FUNCTIONS(LOAD)
  if (!cupti.loaded)
    wm_fail(&cupti.why_not, "CUPTI could not be loaded: %s", dlerror());
}

static const CUpti_CallbackId LAUNCHES[] = {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                                            CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
                                            CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
                                            CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
                                            CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
                                            CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz};

static __typeof__(cuFuncGetAttribute) *of_function;
static __typeof__(cuKernelGetAttribute) *of_kernel;

/* The runtime has loaded the driver by now. */
static void find_driver_queries(void) {
  void *const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  if (!driver)
    return;
  *(void **)&of_function = dlsym(driver, "cuFuncGetAttribute");
  *(void **)&of_kernel = dlsym(driver, "cuKernelGetAttribute");
  dlclose(driver);
}

/* A launch's handle is either a function or a kernel, and only one of the two queries takes it. */
static size_t local_bytes_of(CUfunction launched) {
  int bytes = 0;
  if (of_function &&
      of_function(&bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, launched) != CUDA_SUCCESS &&
      of_kernel)
    of_kernel(&bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, (CUkernel)launched, card.number);
  return (size_t)bytes;
}

/* Activity records say zero local bytes for a kernel with a stack frame, so the driver is asked. */
static void CUPTIAPI on_launch(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                               const void *data) {
  (void)unused;
  (void)domain;
  const CUpti_CallbackData *const launch = data;
  if (launch->callbackSite != CUPTI_API_EXIT)
    return;
  const bool extended = id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx ||
                        id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz;
  const size_t bytes =
      local_bytes_of(extended ? ((const cuLaunchKernelEx_params *)launch->functionParams)->f
                              : ((const cuLaunchKernel_params *)launch->functionParams)->f);
  pthread_mutex_lock(&lock);
  trace_add_frame(&collected, (traced_frame){launch->correlationId, bytes});
  pthread_mutex_unlock(&lock);
}

static void add_kernel(const kernel_record *kernel) {
  char *const readable = demangle(kernel->name);
  const launch_resources resources = {
      .threads = kernel->blockX * kernel->blockY * kernel->blockZ,
      .registers = kernel->registersPerThread,
      .static_shared_bytes = (size_t)kernel->staticSharedMemory,
      .dynamic_shared_bytes = (size_t)kernel->dynamicSharedMemory,
      .carveout_percent =
          kernel->isSharedMemoryCarveoutRequested ? kernel->sharedMemoryCarveoutRequested : -1};
  traced_kernel traced = {.grid = {kernel->gridX, kernel->gridY, kernel->gridZ},
                          .block = {kernel->blockX, kernel->blockY, kernel->blockZ},
                          .registers = resources.registers,
                          .shared_bytes =
                              resources.static_shared_bytes + resources.dynamic_shared_bytes,
                          .local_bytes = kernel->localMemoryPerThread,
                          .start_ns = kernel->start,
                          .end_ns = kernel->end,
                          .correlation = kernel->correlationId};
  traced.occupancy = theoretical_occupancy(&card.properties, resources, &traced.occupancy_limit);
  trace_add_kernel(&collected, traced, readable ? readable : kernel->name);
  free(readable);
}

static void add_record(const CUpti_Activity *record) {
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    add_kernel((const void *)record);
  } else if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME ||
             record->kind == CUPTI_ACTIVITY_KIND_DRIVER) {
    const CUpti_ActivityAPI *const api = (const void *)record;
    trace_add_call(&collected, (traced_call){api->correlationId, api->threadId, api->start});
  }
}

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *max_records) {
  *buffer = allocate(BUFFER_BYTES, 1);
  *size = BUFFER_BYTES;
  *max_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used) {
  (void)context;
  (void)stream;
  (void)size;
  pthread_mutex_lock(&lock);
  for (CUpti_Activity *record = NULL;
       cupti.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;)
    add_record(record);
  pthread_mutex_unlock(&lock);
  free(buffer);
}

/* Ranges are stamped by CUPTI's clock, so that they can be set beside the launch calls. */
static uint64_t now_ns(void) {
  uint64_t stamp = 0;
  cupti.cuptiGetTimestamp(&stamp);
  return stamp;
}

static void on_range_start(uint32_t id, uint32_t thread, const char *domain, const char *name) {
  const uint64_t at_ns = now_ns();
  pthread_mutex_lock(&lock);
  trace_start_range(&collected, id, at_ns, thread, domain, name);
  pthread_mutex_unlock(&lock);
}

static void on_range_end(uint32_t id) {
  const uint64_t at_ns = now_ns();
  pthread_mutex_lock(&lock);
  trace_end_range(&collected, id, at_ns);
  pthread_mutex_unlock(&lock);
}

static bool succeeded(CUptiResult result, wm_error *error) {
  const char *text = "an unknown error";
  if (result == CUPTI_SUCCESS)
    return true;
  cupti.cuptiGetResultString(result, &text);
  return wm_fail(error, "CUPTI refused: %s", text);
}

static void watch_launches(bool enabled) {
  static const range_listener LISTENER = {on_range_start, on_range_end};
  listen_to_ranges(enabled ? &LISTENER : NULL);
  for (size_t i = 0; i < COUNT_OF(LAUNCHES); i++)
    cupti.cuptiEnableCallback(enabled, cupti.subscriber, CUPTI_CB_DOMAIN_DRIVER_API, LAUNCHES[i]);
}

static trace_window trace_call(const job *work, bool cold) {
  trace_window window = {0};
  work->reset(work->context);
  if (cold)
    evict_l2();
  note(cudaStreamSynchronize(card.stream));
  window.from_ns = now_ns();
  work->call(work->context);
  window.to_ns = now_ns();
  note(cudaDeviceSynchronize());
  return window;
}

/* Returns the number of windows. It stops at a wrong output, which the job has then reported. */
static size_t trace_calls(const job *work, bool cold, trace_window windows[MAX_TRACED_CALLS]) {
  /* The first call pays for CUPTI's own set-up and is left out, unless it is too long to show that.
   */
  const double start_s = now_s();
  windows[0] = trace_call(work, cold);
  const bool is_long = cupti.has_traced && now_s() - start_s > LONG_CALL_S;
  cupti.has_traced = true;
  const double until_s = is_long ? start_s : now_s() + TRACING_BUDGET_S;
  size_t count = is_long ? 1 : 0;
  while (work->check(work->context) && count < MAX_TRACED_CALLS &&
         (count == 0 || now_s() < until_s))
    windows[count++] = trace_call(work, cold);
  return count;
}

bool capture_job(const job *work, bool cold, result_case *result, wm_error *error) {
  if (!cupti.loaded)
    return wm_fail(error, "%s", cupti.why_not.text);
  if (!cupti.subscriber &&
      (!succeeded(cupti.cuptiActivityRegisterCallbacks(give_buffer, take_buffer), error) ||
       !succeeded(cupti.cuptiSubscribe(&cupti.subscriber, on_launch, NULL), error)))
    return false;

  bool ok = true;
  find_driver_queries();
  watch_launches(true);
  for (size_t i = 0; ok && i < COUNT_OF(KINDS); i++)
    ok = succeeded(cupti.cuptiActivityEnable(KINDS[i]), error);
  trace_window windows[MAX_TRACED_CALLS];
  const size_t calls = ok ? trace_calls(work, cold, windows) : 0;
  watch_launches(false);
  for (size_t i = 0; i < COUNT_OF(KINDS); i++)
    cupti.cuptiActivityDisable(KINDS[i]);
  ok = succeeded(cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED), error) && ok;

  pthread_mutex_lock(&lock);
  if (ok && calls)
    trace_report(&collected, windows, calls, result);
  trace_clear(&collected);
  pthread_mutex_unlock(&lock);
  return ok;
}
