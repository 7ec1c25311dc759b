/* One plug-in for each way of being unusable, chosen with -DVARIANT_name. */
#include <warpmark/plugin.h>

static int run(const wm_call *call) { return !call; }

#if defined(VARIANT_version)
const wm_plugin wm_plugin_table = {WM_PLUGIN_VERSION + 1,
                                   (const wm_impl[]){{"scan", "new", run, .flags = 0}, {0}}, NULL};
#elif defined(VARIANT_duplicate)
const wm_plugin wm_plugin_table = {
    WM_PLUGIN_VERSION, (const wm_impl[]){{"scan", "Tuned", run, .flags = 0}, {0}}, NULL};
#elif defined(VARIANT_family)
const wm_plugin wm_plugin_table = {WM_PLUGIN_VERSION,
                                   (const wm_impl[]){{"sacn", "new", run, .flags = 0}, {0}}, NULL};
#elif defined(VARIANT_name)
const wm_plugin wm_plugin_table = {
    WM_PLUGIN_VERSION, (const wm_impl[]){{"scan", "../up", run, .flags = 0}, {0}}, NULL};
#else
int (*const misnamed_table)(const wm_call *) = run;
#endif
