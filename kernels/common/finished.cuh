// A count of finished tasks, by which the blocks of one launch hand their output on. One thread
// adds to it after a barrier. One thread waits for it before a barrier, after which its block can
// read what those tasks wrote.
#pragma once

#include <stdint.h>

namespace wm {

__device__ __forceinline__ void add_finished(uint32_t *finished, uint32_t tasks) {
  asm volatile("red.release.gpu.global.add.u32 [%0], %1;" ::"l"(finished), "r"(tasks) : "memory");
}

__device__ __forceinline__ void await_finished(const uint32_t *finished, uint32_t tasks) {
  uint32_t seen = 0;
  while (seen < tasks) // NOLINT(bugprone-infinite-loop): the load sets it
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(finished) : "memory");
}

} // namespace wm
