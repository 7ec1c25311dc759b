#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/memory/space.h"
#include "support/base.h"

/* The unit of parallel work, and the size from which memory comes in huge pages. */
enum { PIECE = 1 << 20, MAPPED_MIN = 4 << 20, ALIGNMENT = 256 };

/* The number after `label` in a file of the kernel's, or UINT64_MAX. */
static uint64_t read_number(const char *path, const char *label) {
  FILE *const file = fopen(path, "r");
  uint64_t number = UINT64_MAX;
  if (!file)
    return number;
  for (char line[256]; fgets(line, sizeof line, file);)
    if (strncmp(line, label, strlen(label)) == 0) {
      char *end = NULL;
      const uint64_t read = strtoull(line + strlen(label), &end, 10);
      number = end > line + strlen(label) ? read : number;
      break;
    }
  fclose(file);
  return number;
}

static size_t free_bytes(void) {
  const uint64_t available_kb = read_number("/proc/meminfo", "MemAvailable:");
  const uint64_t limit = read_number("/sys/fs/cgroup/memory.max", "");
  const uint64_t used = read_number("/sys/fs/cgroup/memory.stat", "anon ");
  const uint64_t in_container = used < limit ? limit - used : limit;
  return min_u64(min_u64(available_kb, UINT64_MAX / 1024) * 1024, in_container);
}

static void *allocate_zeroed(size_t bytes) {
  if (bytes < MAPPED_MIN) {
    void *const data = aligned_alloc(ALIGNMENT, (bytes / ALIGNMENT + 1) * ALIGNMENT);
    return data ? memset(data, 0, bytes) : NULL;
  }
  void *const data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED)
    return NULL;
  madvise(data, bytes, MADV_HUGEPAGE);
  return data;
}

static void release(void *data, size_t bytes) {
  if (bytes < MAPPED_MIN)
    free(data);
  else if (data)
    munmap(data, bytes);
}

static span open_fenced(size_t bytes) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  bytes = ceil_div(bytes, page) * page;
  char *const reserved = mmap(NULL, bytes + 2 * FENCE_BYTES, PROT_NONE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (reserved == MAP_FAILED)
    return (span){0};
  if (mprotect(reserved + FENCE_BYTES, bytes, PROT_READ | PROT_WRITE) != 0) {
    munmap(reserved, bytes + 2 * FENCE_BYTES);
    return (span){0};
  }
  madvise(reserved + FENCE_BYTES, bytes, MADV_HUGEPAGE);
  return (span){reserved + FENCE_BYTES, bytes};
}

static void close_fenced(span mapped) {
  munmap((char *)mapped.data - FENCE_BYTES, mapped.bytes + 2 * FENCE_BYTES);
}

static void copy(void *to, const void *from, size_t bytes) {
#pragma omp parallel for if (bytes > PIECE)
  for (size_t at = 0; at < bytes; at += PIECE)
    memcpy((char *)to + at, (const char *)from + at, min_u64(PIECE, bytes - at));
}

static void fill(void *to, int byte, size_t bytes) {
#pragma omp parallel for if (bytes > PIECE)
  for (size_t at = 0; at < bytes; at += PIECE)
    memset((char *)to + at, byte, min_u64(PIECE, bytes - at));
}

static void fill_patterns(const span *spans, const uint16_t *patterns, size_t count) {
  for (size_t s = 0; s < count; s++) {
    unsigned char *const start = spans[s].data;
    for (size_t i = 0; i < spans[s].bytes; i++)
      start[i] = pattern_byte(patterns[s], start + i);
  }
}

static uint64_t digest(const span *spans, size_t count) {
  uint64_t sum = 0;
  for (size_t s = 0; s < count; s++) {
    const char *const data = spans[s].data;
    const size_t bytes = spans[s].bytes;
    const size_t words = bytes / 8;
    const uint64_t key = wm_random(0, s);
#pragma omp parallel for reduction(+ : sum) if (bytes > PIECE)
    for (size_t i = 0; i < words; i++) {
      uint64_t word = 0;
      memcpy(&word, data + i * 8, 8);
      sum += wm_random(key + word, i);
    }
    uint64_t tail = 0;
    memcpy(&tail, data + words * 8, bytes % 8);
    sum += wm_random(key + tail, words);
  }
  return sum;
}

static bool finish(wm_error *error) {
  (void)error;
  return true;
}

const memory_space HOST_SPACE = {.name = "host",
                                 .free_bytes = free_bytes,
                                 .allocate = allocate_zeroed,
                                 .release = release,
                                 .open_fenced = open_fenced,
                                 .close_fenced = close_fenced,
                                 .upload = copy,
                                 .download = copy,
                                 .copy = copy,
                                 .fill = fill,
                                 .fill_patterns = fill_patterns,
                                 .digest = digest,
                                 .finish = finish};
