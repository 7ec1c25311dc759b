// Each form of CUB's segmented sort takes ten seconds or more to compile, so only the usual ones
// are built: ascending pairs of every type, u32 keys alone, as in lists of neighbours, and
// descending f32 pairs, as in rows of scores. family.c skips the peer on the others.
#pragma once

#include "suites/sort/methods.cuh"

namespace wm {

enum class SegsortForm { PAIRS, KEYS, DESCENDING_PAIRS };

// cub.cuh defines it. Each form has a file of its own, since two in one file outlast the rest of
// a parallel build.
template <typename Key, SegsortForm FORM = SegsortForm::PAIRS>
cudaError_t cub_segsort(const wm_segsort_args &args, SortMethod method, void *workspace,
                        size_t &bytes, cudaStream_t stream);

} // namespace wm
