/* Everything that the worker does with a GPU. A build without the toolkit has only the two
 * functions at the end. */
#ifndef WARPMARK_HARNESS_GPU_H
#define WARPMARK_HARNESS_GPU_H

#include "harness/gpu/monitor.h"
#include "harness/gpu/state.h"
#include "harness/memory/space.h"
#include "harness/results/result.h"

/* A call this long is not changed by what went just before it, so it is not repeated to warm up. */
static const double LONG_CALL_S = 0.1;

/* One call of an implementation. */
typedef struct {
  /* Queues the poisoning of outputs and the restoring of in-out buffers. */
  void (*reset)(void *context);
  void (*call)(void *context);
  /* Optional: checks the output of a call that has finished. False asks for no more calls. */
  bool (*check)(void *context);
  void *context;
} job;

typedef struct {
  double us;
  double enqueue_us; /* how long the host spent in the call */
  bool gate_gave_up; /* then the time is not to be used */
} sample;

/* What to watch during one call behind the gate. */
typedef struct {
  const span *written;
  size_t written_count;
  const span *inputs;
  size_t input_count;
  /* All of that memory holds wrong values until the caller's stream reaches the call. Work that
   * runs earlier then reads the wrong inputs, and shows even if it writes what was there. */
  bool scrambled;
  bool patient; /* false for code that is known to synchronise */
} stream_probe;

typedef struct {
  bool early; /* something wrote before the caller's stream reached the call */
  bool late;  /* something wrote after the caller's stream had passed it */
  bool synchronises;
} stream_use;

typedef struct {
  const char *name; /* NULL for a code that CUDA does not know */
  const char *meaning;
  bool out_of_memory;
} cuda_error;

typedef enum { GRAPH_RECORDED, GRAPH_UNJOINED, GRAPH_REFUSED } graph_outcome;

typedef struct {
  const memory_space *space;
  wm_stream stream;
  void (*describe)(result_run *run);
  bool (*measure_ceilings)(result_ceilings *ceilings, wm_error *error);
  bool (*measure_peak)(flops_kind kind, result_ceilings *ceilings, wm_error *error);
  bool (*calibrate)(result_calibration *calibration, wm_error *error);
  sample (*time)(const job *work, bool gated, bool cold);
  /* The step between the timer's readings, which the first call measures. NaN under a tool. */
  double (*tick_us)(void);
  card_state (*state)(void);
  void (*evict)(void);
  /* Starts or stops a profiler that waits to be told. */
  void (*set_profiling)(bool on);
  stream_use (*probe)(const job *work, const stream_probe *probe);
  /* Queues the filling of every multiprocessor's shared memory with garbage. */
  void (*spoil_shared)(void);
  /* Starts other work on a stream of its own, which differs from turn to turn. */
  void (*keep_busy)(uint64_t turn, double duration_us);
  /* Undoes what an implementation did to limits and L2 windows. False if that is impossible. */
  bool (*restore_settings)(void);
  /* Holds one graph at a time. */
  graph_outcome (*record)(const job *work);
  void (*replay)(void);
  /* Adds launches and ranges to a case's result. */
  bool (*capture)(const job *work, bool cold, result_case *result, wm_error *error);
  /* The runtime's code from the last failed call, or zero. */
  int (*take_error)(void);
  cuda_error (*explain)(int code);
  void (*push_range)(const char *name);
  void (*pop_range)(void);
} gpu_api;

/* To be called before any plug-in is loaded, since its first NVTX call may come at once. */
void gpu_prepare(void);

/* `capturing` loads CUPTI. */
gpu_state gpu_open(int device, bool capturing, const gpu_api **api, wm_error *error);

#endif
