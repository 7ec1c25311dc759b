// CUB's radix and merge sorts of f32 and f64 keys.
#include "suites/sort/cub.cuh"

template wm::TypedSort<wm_sort_ex_args> wm::cub_sort<float>;
template wm::TypedSort<wm_sort_ex_args> wm::cub_sort<double>;
