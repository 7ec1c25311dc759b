// CUB's segmented sorts of f32 keys.
#include "suites/segsort/cub.cuh"

template wm::TypedSort<wm_segsort_args> wm::cub_segsort<float>;
