// CUB has two ways to sort, and which is faster depends on the size, the keys, the card and CUB's
// version. So a peer that sorts times both on the case's input when it is set up, and keeps the
// faster.
#pragma once

#include "suites/peer.cuh"

namespace wm {

// COMPARISON is DeviceMergeSort or DeviceSegmentedSort.
enum class SortMethod { RADIX, COMPARISON };

// Queues one call of a peer on the task's buffers, workspace and stream.
using RunMethod = cudaError_t(const wm_task *task, SortMethod method);

// For `set_up`, and then for `run`.
cudaError_t choose_method(wm_task *task, RunMethod *run);
SortMethod chosen_method(const wm_task *task);

// As the run_cub of peer.cuh. CUB has no ranks, so these read `values` for them too.
cudaError_t run_cub(const wm_sort_ex_args &args, SortMethod method, void *workspace, size_t &bytes,
                    cudaStream_t stream);
cudaError_t run_cub(const wm_segsort_args &args, SortMethod method, void *workspace, size_t &bytes,
                    cudaStream_t stream);

void fill_with_positions(uint32_t *positions, uint64_t n, cudaStream_t stream);

// The hooks of a peer of sort or segsort. For ranks, its workspace starts with each key's position,
// written once: a careful user would keep such an array too.
template <typename Args, void ARGS_FOR(const wm_task *, Args *)> struct SortPeer {
  static Args args_for(const wm_task *task) {
    Args args{};
    args.size = sizeof args;
    ARGS_FOR(task, &args);
    return args;
  }

  static size_t position_bytes(const Args &args) {
    constexpr size_t ALIGNMENT = 256;
    const size_t bytes = args.value_kind == WM_VALUES_RANKS ? args.n * sizeof(uint32_t) : 0;
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  }

  static size_t workspace_bytes(const wm_task *task) {
    const Args args = args_for(task);
    size_t radix = 0;
    size_t comparison = 0;
    run_cub(args, SortMethod::RADIX, nullptr, radix, nullptr);
    run_cub(args, SortMethod::COMPARISON, nullptr, comparison, nullptr);
    return position_bytes(args) + (radix > comparison ? radix : comparison) + 1;
  }

  static cudaError_t run(const wm_task *task, SortMethod method) {
    Args args = args_for(task);
    char *const memory = static_cast<char *>(task->workspace.memory);
    if (args.value_kind == WM_VALUES_RANKS)
      args.values = reinterpret_cast<const uint32_t *>(memory);
    size_t bytes = task->workspace.bytes - position_bytes(args);
    return run_cub(args, method, memory + position_bytes(args), bytes, task->stream);
  }

  static cudaError_t set_up(wm_task *task) {
    if (args_for(task).value_kind == WM_VALUES_RANKS)
      fill_with_positions(static_cast<uint32_t *>(task->workspace.memory), task->n, task->stream);
    return choose_method(task, run);
  }
};

// Returns use(Key{}) for the C++ type of a key.
template <typename Use> cudaError_t with_key_type(wm_type type, Use use) {
  switch (type) {
  case WM_U32:
    return use(uint32_t{});
  case WM_U64:
    return use(uint64_t{});
  case WM_I32:
    return use(int32_t{});
  case WM_I64:
    return use(int64_t{});
  case WM_F32:
    return use(float{});
  case WM_F64:
    return use(double{});
  default:
    return cudaErrorInvalidValue;
  }
}

template <typename Args>
using TypedSort = cudaError_t(const Args &args, SortMethod method, void *workspace, size_t &bytes,
                              cudaStream_t stream);

// cub.cuh defines it. It is slow to compile, so the types are spread over several files.
template <typename Key>
cudaError_t cub_sort(const wm_sort_ex_args &args, SortMethod method, void *workspace, size_t &bytes,
                     cudaStream_t stream);

} // namespace wm
