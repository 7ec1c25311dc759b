// The segsort family's peer: the faster of CUB's two methods, which are in cub.cuh.
#include "suites/segsort/forms.cuh"

cudaError_t wm::run_cub(const wm_segsort_args &args, SortMethod method, void *workspace,
                        size_t &bytes, cudaStream_t stream) {
  const bool ascending = args.order == WM_ASCENDING;
  const bool alone = args.value_kind == WM_VALUES_NONE;
  if (args.type == WM_U32 && ascending && alone)
    return cub_segsort<uint32_t, SegsortForm::KEYS>(args, method, workspace, bytes, stream);
  if (args.type == WM_F32 && !ascending && !alone)
    return cub_segsort<float, SegsortForm::DESCENDING_PAIRS>(args, method, workspace, bytes,
                                                             stream);
  if (!ascending || alone)
    return cudaErrorNotSupported;
  return with_key_type(args.type, [&](auto key) {
    return cub_segsort<decltype(key)>(args, method, workspace, bytes, stream);
  });
}

using Peer = wm::SortPeer<wm_segsort_args, wm_segsort_args_for>;

size_t segsort_cub_bytes(const wm_task *task) { return Peer::workspace_bytes(task); }

int segsort_cub_set_up(wm_task *task) { return Peer::set_up(task); }

int segsort_cub_run(const wm_task *task) { return Peer::run(task, wm::chosen_method(task)); }
