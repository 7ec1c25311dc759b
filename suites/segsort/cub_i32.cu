// CUB's segmented sorts of i32 keys.
#include "suites/segsort/cub.cuh"

template wm::TypedSort<wm_segsort_args> wm::cub_segsort<int32_t>;
