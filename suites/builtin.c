#include "suites/builtin.h"

const wm_plugin *const BUILTIN_PLUGINS[] = {
    &SCAN_PLUGIN, &WARP_PLUGIN,     &BOUNDS_PLUGIN,    &COMPACT_PLUGIN, &SEGSUM_PLUGIN,
    &SORT_PLUGIN, &CONTACTS_PLUGIN, &NEIGHBORS_PLUGIN, &EIGEN_PLUGIN,   NULL};

#if WM_CUDA
int set_up_workspace(wm_call *call) {
  return (int)wm_workspace_init(call->workspace, call->stream);
}
#endif
