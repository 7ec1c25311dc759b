#include "harness/gpu/internal.h"
#include "harness/memory/spares.h"

/* Large transfers go through two pinned halves, which all cores fill or drain while the other is on
 * the bus. The driver's own staging uses one core and is several times slower. */
enum { HALF_BYTES = 32 << 20, STAGED_MIN = 8 << 20 };

static char *staging;
static cudaEvent_t half_done[2];
static uint64_t *device_digests;

static void free_allocation(span allocation) { note(cudaFree(allocation.data)); }

static spare_list spares = {.release = free_allocation};
static bool reusing;

void space_open(bool reuse) {
  reusing = reuse;
  note(cudaMalloc((void **)&device_digests, DIGEST_SLOTS * sizeof *device_digests));
  note(cudaMemsetAsync(device_digests, 0, DIGEST_SLOTS * sizeof *device_digests, card.stream));
  for (int half = 0; half < 2; half++)
    note(cudaEventCreateWithFlags(&half_done[half], cudaEventDisableTiming));
}

static size_t free_bytes(void) {
  size_t available = 0;
  size_t total = 0;
  note(cudaMemGetInfo(&available, &total));
  return available;
}

static void *allocate_on_device(size_t bytes) {
  bytes = reusing ? spare_size(bytes) : max_u64(bytes, 1);
  void *data = take_spare(&spares, bytes);
  if (!data && cudaMalloc(&data, bytes) != cudaSuccess)
    cudaGetLastError(); /* the caller skips the case */
  return data;
}

static void release(void *data, size_t bytes) {
  if (reusing)
    keep_spare(&spares, (span){data, spare_size(bytes)});
  else
    free_allocation((span){data, bytes});
}

static void copy(void *to, const void *from, size_t bytes) {
  if (bytes)
    note(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, card.stream));
}

/* Makes a small transfer at once. Returns true for one that should be staged. */
static bool copy_unless_large(void *to, const void *from, size_t bytes) {
  if (bytes >= STAGED_MIN &&
      (staging || note(cudaMallocHost((void **)&staging, (size_t)2 * HALF_BYTES))))
    return true;
  copy(to, from, bytes);
  note(cudaStreamSynchronize(card.stream));
  return false;
}

static char *half_for(size_t piece) { return staging + piece % 2 * HALF_BYTES; }
static size_t piece_bytes(size_t piece, size_t bytes) {
  return min_u64(HALF_BYTES, bytes - piece * HALF_BYTES);
}

static void upload(void *to, const void *host, size_t bytes) {
  if (!copy_unless_large(to, host, bytes))
    return;
  for (size_t piece = 0; piece * HALF_BYTES < bytes; piece++) {
    note(cudaEventSynchronize(half_done[piece % 2]));
    HOST_SPACE.copy(half_for(piece), (const char *)host + piece * HALF_BYTES,
                    piece_bytes(piece, bytes));
    copy((char *)to + piece * HALF_BYTES, half_for(piece), piece_bytes(piece, bytes));
    note(cudaEventRecord(half_done[piece % 2], card.stream));
  }
  note(cudaStreamSynchronize(card.stream));
}

static void download(void *host, const void *from, size_t bytes) {
  if (!copy_unless_large(host, from, bytes))
    return;
  const size_t pieces = ceil_div(bytes, HALF_BYTES);
  for (size_t next = 0; next <= pieces; next++) {
    if (next < pieces) {
      copy(half_for(next), (const char *)from + next * HALF_BYTES, piece_bytes(next, bytes));
      note(cudaEventRecord(half_done[next % 2], card.stream));
    }
    if (next > 0) {
      const size_t piece = next - 1;
      note(cudaEventSynchronize(half_done[piece % 2]));
      HOST_SPACE.copy((char *)host + piece * HALF_BYTES, half_for(piece),
                      piece_bytes(piece, bytes));
    }
  }
}

static void fill(void *to, int byte, size_t bytes) {
  if (bytes)
    note(cudaMemsetAsync(to, byte, bytes, card.stream));
}

static void fill_patterns(const span *spans, const uint16_t *patterns, size_t count) {
  launch_patterns(spans, patterns, count, card.stream);
}

void queue_digest(const span *spans, size_t count, size_t slot) {
  fill(device_digests + slot, 0, sizeof *device_digests);
  launch_digest(spans, count, device_digests + slot, card.stream);
}

void read_digests(uint64_t digests[DIGEST_SLOTS]) {
  download(digests, device_digests, DIGEST_SLOTS * sizeof *digests);
}

static uint64_t digest(const span *spans, size_t count) {
  uint64_t digests[DIGEST_SLOTS] = {0};
  queue_digest(spans, count, 0);
  read_digests(digests);
  return digests[0];
}

static bool finish(wm_error *error) {
  note(cudaDeviceSynchronize());
  note(cudaGetLastError());
  return card.first_error == cudaSuccess ||
         wm_fail(error, "%s (%s)", cudaGetErrorString(card.first_error),
                 cudaGetErrorName(card.first_error));
}

const memory_space DEVICE_SPACE = {.name = "device",
                                   .free_bytes = free_bytes,
                                   .allocate = allocate_on_device,
                                   .release = release,
                                   .open_fenced = open_device_fenced,
                                   .close_fenced = close_device_fenced,
                                   .upload = upload,
                                   .download = download,
                                   .copy = copy,
                                   .fill = fill,
                                   .fill_patterns = fill_patterns,
                                   .digest = digest,
                                   .finish = finish};
