#include <stdlib.h>
#include <unistd.h>
#include <warpmark/kit.h>

#include "faults.h"

static int run_fault(fault which, const wm_call *call) {
  const wm_scan_args args = wm_scan_args_of(call);
  faulty_scan(which, (uint32_t *)args.in, args.out, args.n, call->workspace.memory);
  return 0;
}

#define AS_FUNCTION(name)                                                                          \
  static int name(const wm_call *call) { return run_fault(FAULT_##name, call); }
PLANTED_FAULTS(AS_FUNCTION)

static int aborts(const wm_call *call) {
  if (call->c->n >= 40)
    abort();
  return right(call);
}

static int exits(const wm_call *call) {
  (void)call;
  _exit(0);
}

static int hangs(const wm_call *call) {
  sleep(60);
  return right(call);
}

static int slow(const wm_call *call) {
  usleep(20000);
  return right(call);
}

static int errs(const wm_call *call) { return right(call) + 42; }

#define ENTRY(name) {"scan", #name, name, WM_ON_HOST, .workspace_bytes = fault_workspace_bytes},
static const wm_impl IMPLS[] = {ENTRY(aborts) ENTRY(exits) ENTRY(hangs) ENTRY(slow) ENTRY(errs)
                                    PLANTED_FAULTS(ENTRY){0}};
const wm_plugin wm_plugin_table = {WM_PLUGIN_VERSION, IMPLS, NULL};
