/* One timed sample, and the state that the card is put in before a call. A gate kernel holds the
 * stream while the host queues the work; docs/timing.md says why. */
#include "harness/gpu/internal.h"

enum { PATIENCE_NS = 250000000, SHORT_PATIENCE_NS = 5000000, L2_MULTIPLE = 3 };

static gate_flags *gate;
static cudaEvent_t started;
static cudaEvent_t stopped;
static uint32_t *eviction;
static size_t eviction_bytes;
static cudaStream_t busy_stream;

/* Reading evicts ordinary lines only. Those that a kernel or a window has marked as persisting must
 * be made ordinary first. */
void evict_l2(void) {
  release_persisting_lines();
  launch_read(eviction, eviction_bytes, eviction, card.stream);
}

void spoil_shared_memory(void) { note(launch_spoil_shared(&card.properties, card.stream)); }

void keep_busy(uint64_t turn, double duration_us) {
  if (!busy_stream && !note(cudaStreamCreateWithFlags(&busy_stream, cudaStreamNonBlocking)))
    return;
  /* A different share of the multiprocessors each time, so that blocks run in a different order. */
  const uint64_t blocks = 1 + wm_random(0, turn) % (uint64_t)card.properties.multiProcessorCount;
  launch_noise(eviction, eviction_bytes, (unsigned)blocks, (uint64_t)(duration_us * 1000),
               busy_stream);
}

void timer_open(void) {
  eviction_bytes =
      ceil_div((size_t)card.properties.l2CacheSize * L2_MULTIPLE + 1, STREAM_GRAIN) * STREAM_GRAIN;
  if (!note(cudaHostAlloc((void **)&gate, sizeof *gate, cudaHostAllocMapped)) ||
      !note(cudaMalloc((void **)&eviction, eviction_bytes)))
    return;
  note(cudaEventCreate(&started));
  note(cudaEventCreate(&stopped));

  /* Loading a kernel can wait for the whole card, so none may be loaded first behind the gate. */
  open_gate();
  launch_gate(gate, 0, card.stream);
  launch_spin(0, card.stream);
  spoil_shared_memory();
  DEVICE_SPACE.fill(eviction, 1, eviction_bytes);
  const span word = {eviction, sizeof(uint32_t)};
  launch_scramble(&word, 1, card.stream);
  evict_l2();
  queue_digest(&word, 1, 0);
  note(cudaStreamSynchronize(card.stream));
}

void close_gate(bool patient) {
  gate->open = 0;
  gate->gave_up = 0;
  launch_gate(gate, patient ? PATIENCE_NS : SHORT_PATIENCE_NS, card.stream);
}

void open_gate(void) { gate->open = 1; }

bool gate_gave_up(void) { return gate->gave_up; }

sample time_job(const job *work, bool gated, bool cold) {
  if (work->reset)
    work->reset(work->context);
  if (cold)
    evict_l2();
  if (gated)
    close_gate(true);
  else
    note(cudaStreamSynchronize(card.stream));
  note(cudaEventRecord(started, card.stream));
  const double before_s = now_s();
  work->call(work->context);
  const double enqueue_s = now_s() - before_s;
  note(cudaEventRecord(stopped, card.stream));
  open_gate();

  float ms = 0;
  note(cudaEventSynchronize(stopped));
  note(cudaEventElapsedTime(&ms, started, stopped));
  return (sample){(double)ms * 1000, enqueue_s * 1e6, gated && gate_gave_up()};
}
