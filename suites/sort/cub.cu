// cub::DeviceRadixSort::SortPairs, in the form that leaves its input alone.
#include <cub/device/device_radix_sort.cuh>

#include "suites/peer.cuh"

template <typename Key>
static cudaError_t sort(const wm_sort_args &args, void *workspace, size_t &bytes,
                        cudaStream_t stream) {
  return cub::DeviceRadixSort::SortPairs(
      workspace, bytes, static_cast<const Key *>(args.keys), static_cast<Key *>(args.sorted_keys),
      args.values, args.sorted_values, static_cast<uint32_t>(args.n),
      static_cast<int>(args.begin_bit), static_cast<int>(args.end_bit), stream);
}

cudaError_t wm::run_cub(const wm_sort_args &args, void *workspace, size_t &bytes,
                        cudaStream_t stream) {
  return (args.type == WM_U32 ? sort<uint32_t> : sort<uint64_t>)(args, workspace, bytes, stream);
}

DEFINE_CUB(sort)
