// Whether any atom has moved by more than half the skin since its list was built.
//
// It reads each atom twice over and so is bound by memory. A kernel clears the flag while the
// check is already reading, and every block that writes it afterwards writes 1.
#include <cmath>

#include "kernels/common/record.cuh"
#include "kernels/pairs/pairs.cuh"

namespace wm {
namespace {

constexpr int THREADS = pairs_tuning::THREADS;

__global__ void skin_clear(uint32_t *stale) {
  await_previous();
  *stale = 0;
}

template <typename T> __global__ void __launch_bounds__(THREADS) skin_check(wm_skin_args args) {
  const auto *const positions = static_cast<const T *>(args.positions);
  const auto *const built = static_cast<const T *>(args.built_positions);
  const auto limit_squared = static_cast<T>(args.skin * args.skin / 4);
  bool stale = false;
#pragma unroll 4
  for (uint32_t atom = blockIdx.x * THREADS + threadIdx.x; atom < args.n;
       atom += gridDim.x * THREADS) {
    T moved_squared = 0;
#pragma unroll
    for (int k = 0; k < 3; k++) {
      const T moved = positions[uint64_t{atom} * args.stride + k] - built[uint64_t{atom} * 3 + k];
      moved_squared = fma(moved, moved, moved_squared);
    }
    stale |= !(moved_squared <= limit_squared); // true for NaN
  }
  await_previous();
  if (__syncthreads_or(stale) && threadIdx.x == 0)
    atomicExch(args.stale, 1U);
}

} // namespace
} // namespace wm

wm_status wm_skin_check(const wm_skin_args *args, wm_stream stream) {
  wm_skin_args known;
  if (!wm::read_record(args, known))
    return WM_ERROR_ARGUMENT;
  known.stride = wm::stride_or_default(known.stride);
  const bool has_atoms = known.positions && known.built_positions;
  if (known.stride == 0 || !std::isfinite(known.skin) || known.skin < 0 || !known.stale ||
      (known.n > 0 && !has_atoms))
    return WM_ERROR_ARGUMENT;
  if (known.n > WM_PAIRS_MAX_N)
    return WM_ERROR_LIMIT;
  return wm::with_real_type(known.type, [&](auto real) {
    const wm::Range range("skin");
    const wm::CallScope scope;
    wm::launch({1, 1, 0, stream}, wm::skin_clear, known.stale);
    wm::launch({wm::resident_blocks(known.n), wm::THREADS, 0, stream, true},
               wm::skin_check<decltype(real)>, known);
    return wm::launch_status();
  });
}
