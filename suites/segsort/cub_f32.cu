// CUB's segmented sorts of f32 keys, in both orders.
#include "suites/segsort/cub.cuh"

template wm::TypedSort<wm_segsort_args> wm::cub_segsort<float>;
template wm::TypedSort<wm_segsort_args> wm::cub_segsort<float, wm::SegsortForm::DESCENDING_PAIRS>;
