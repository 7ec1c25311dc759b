// CUB's segmented sorts of u32 keys without values.
#include "suites/segsort/cub.cuh"

template wm::TypedSort<wm_segsort_args> wm::cub_segsort<uint32_t, wm::SegsortForm::KEYS>;
