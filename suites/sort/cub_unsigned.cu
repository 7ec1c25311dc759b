// CUB's radix and merge sorts of u32 and u64 keys.
#include "suites/sort/cub.cuh"

template wm::TypedSort<wm_sort_ex_args> wm::cub_sort<uint32_t>;
template wm::TypedSort<wm_sort_ex_args> wm::cub_sort<uint64_t>;
