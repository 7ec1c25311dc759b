#include "suites/builtin.h"

const wm_plugin *const BUILTIN_PLUGINS[] = {&SCAN_PLUGIN, NULL};

#if WM_CUDA
int set_up_workspace(wm_call *call) { return (int)wm_workspace_init(call->workspace, call->stream); }
#endif
