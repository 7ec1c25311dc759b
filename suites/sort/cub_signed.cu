// CUB's radix and merge sorts of i32 and i64 keys.
#include "suites/sort/cub.cuh"

template wm::TypedSort<wm_sort_ex_args> wm::cub_sort<int32_t>;
template wm::TypedSort<wm_sort_ex_args> wm::cub_sort<int64_t>;
