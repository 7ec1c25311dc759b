// A stable radix sort by 8-bit digits. An input that fits one block is sorted there, in one launch
// with every pass in shared memory and no waiting; a larger one goes to onesweep.cuh.
#include "kernels/sort/onesweep.cuh"

namespace wm {
namespace {

template <typename Key, typename S>
__global__ void __launch_bounds__(S::THREADS, 1) sort_in_one_block(wm_sort_args args) {
  using Tile = RadixTile<Key, S::THREADS, S::ITEMS>;
  const auto n = static_cast<uint32_t>(args.n);
  Tile block(*dynamic_shared<typename Tile::Shared>(),
             static_cast<int>((n + S::THREADS - 1) / S::THREADS));
  block.load(n, [&](uint32_t i) {
    return KeyValue<Key>{static_cast<const Key *>(args.keys)[i], args.values[i]};
  });
  block.sort(n, args.begin_bit, args.end_bit);
  for (uint32_t i = threadIdx.x; i < n; i += S::THREADS) {
    const KeyValue<Key> pair = block.shared.sorted.get(i);
    static_cast<Key *>(args.sorted_keys)[i] = pair.key;
    args.sorted_values[i] = pair.value;
  }
}

template <typename Key> struct StoredKeys {
  const Key *keys;
  __device__ void begin(uint64_t, uint64_t) const {}
  __device__ Key operator()(uint32_t i) const { return keys[i]; }
};

// The state comes first, so that it is in one place for every n.
template <typename Key> struct Layout {
  SweepState *state;
  uint32_t *status;
  Pairs<Key> spare;
  Layout(Carver &carver, uint64_t n)
      : state(carver.take<SweepState>(1)),
        status(carver.take<uint32_t>(sweep_status_words<Key>(n))),
        spare{carver.take<Key>(n), carver.take<uint32_t>(n)} {}
};

template <typename Key, typename Row>
bool try_one_block(const wm_sort_args &args, cudaStream_t stream) {
  return Row::SortInOneBlock::choose(args.n, [&](auto shape) {
    using S = decltype(shape);
    if (args.n <= S::SIZE)
      launch({1, S::THREADS, sizeof(typename RadixTile<Key, S::THREADS, S::ITEMS>::Shared), stream},
             sort_in_one_block<Key, S>, args);
    return args.n <= S::SIZE;
  });
}

template <typename Key>
wm_status sort(const wm_sort_args &args, wm_workspace workspace, cudaStream_t stream) {
  Carver carver(workspace);
  const Layout<Key> layout(carver, args.n);
  if (!carver.fits())
    return WM_ERROR_WORKSPACE;
  const Key *const keys = static_cast<const Key *>(args.keys);
  if (!(current_card().hopper ? try_one_block<Key, Hopper> : try_one_block<Key, Portable>)(args,
                                                                                           stream))
    onesweep<false>(Sweep<Key>{static_cast<uint32_t>(args.n),
                               nullptr,
                               args.begin_bit,
                               args.end_bit,
                               keys,
                               args.values,
                               {static_cast<Key *>(args.sorted_keys), args.sorted_values},
                               layout.spare,
                               layout.state,
                               layout.status},
                    StoredKeys<Key>{keys}, stream);
  return launch_status();
}

size_t workspace_bytes(const wm_sort_args &largest) {
  return largest.type == WM_U32 ? layout_bytes<Layout<uint32_t>>(largest.n)
                                : layout_bytes<Layout<uint64_t>>(largest.n);
}

wm_status run(const wm_sort_args &args, wm_workspace workspace, cudaStream_t stream) {
  return (args.type == WM_U32 ? sort<uint32_t> : sort<uint64_t>)(args, workspace, stream);
}

} // namespace

const Algorithm<wm_sort_args> SORT_TUNED = {workspace_bytes, run};

} // namespace wm
