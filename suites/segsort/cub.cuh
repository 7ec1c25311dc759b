// cub::DeviceSegmentedRadixSort and the stable cub::DeviceSegmentedSort, in the forms that leave
// their input alone. The second waits for its stream when there are many segments.
#pragma once

#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "suites/segsort/forms.cuh"

namespace wm {

template <typename Key, SegsortForm FORM>
cudaError_t cub_segsort(const wm_segsort_args &args, SortMethod method, void *workspace,
                        size_t &bytes, cudaStream_t stream) {
  using Radix = cub::DeviceSegmentedRadixSort;
  using Comparison = cub::DeviceSegmentedSort;
  const Key *const keys = static_cast<const Key *>(args.keys);
  Key *const sorted = static_cast<Key *>(args.sorted_keys);
  const auto n = static_cast<int>(args.n);
  const auto segments = static_cast<int>(args.segments);
  const uint32_t *const begins = args.offsets;
  const uint32_t *const ends = workspace ? begins + 1 : nullptr;
  const auto low = static_cast<int>(args.ignored_low_bits);
  const auto high = static_cast<int>(8 * sizeof(Key) - args.ignored_high_bits);
  // Only the radix sort takes a range of bits.
  const bool by_radix = method == SortMethod::RADIX || low > 0 || args.ignored_high_bits > 0;

  if constexpr (FORM == SegsortForm::PAIRS)
    return by_radix
               ? Radix::SortPairs(workspace, bytes, keys, sorted, args.values, args.sorted_values,
                                  n, segments, begins, ends, low, high, stream)
               : Comparison::StableSortPairs(workspace, bytes, keys, sorted, args.values,
                                             args.sorted_values, n, segments, begins, ends, stream);
  else if constexpr (FORM == SegsortForm::KEYS)
    return by_radix ? Radix::SortKeys(workspace, bytes, keys, sorted, n, segments, begins, ends,
                                      low, high, stream)
                    : Comparison::StableSortKeys(workspace, bytes, keys, sorted, n, segments,
                                                 begins, ends, stream);
  else
    return by_radix ? Radix::SortPairsDescending(workspace, bytes, keys, sorted, args.values,
                                                 args.sorted_values, n, segments, begins, ends, low,
                                                 high, stream)
                    : Comparison::StableSortPairsDescending(workspace, bytes, keys, sorted,
                                                            args.values, args.sorted_values, n,
                                                            segments, begins, ends, stream);
}

} // namespace wm
