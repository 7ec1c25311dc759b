/* The built-in families. Each is a plug-in table that happens to be linked in. */
#ifndef WARPMARK_SUITES_BUILTIN_H
#define WARPMARK_SUITES_BUILTIN_H

#include "warpmark/families.h"
#include "warpmark/kit.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A build without the toolkit keeps its device implementations in the tables, with no functions, so
 * that their cases are listed as skipped. */
#if WM_CUDA
#define WITH_CUDA(function) function
#else
#define WITH_CUDA(function) NULL
#endif

/* Defines `reference`, which hands a call to the family's function in reference/. */
#define REFERENCE_ADAPTER(family)                                                                  \
  static int reference(const wm_call *call) {                                                      \
    const wm_##family##_args args = wm_##family##_args_of(call);                                   \
    family##_reference(&args);                                                                     \
    return 0;                                                                                      \
  }

/* The run and workspace functions of one algorithm of the kernel library. `bytes` is an expression
 * in `c` and `algorithm`. */
#if WM_CUDA
#define LIBRARY_ADAPTER(family, name, which, bytes)                                                \
  static int run_##name(const wm_call *call) {                                                     \
    const wm_##family##_args args = wm_##family##_args_of(call);                                   \
    return (int)wm_##family(which, &args, call->workspace, call->stream);                          \
  }                                                                                                \
  static size_t bytes_##name(const wm_case *c) {                                                   \
    const wm_algorithm algorithm = which;                                                          \
    return bytes;                                                                                  \
  }
#else
#define LIBRARY_ADAPTER(family, name, which, bytes)
#endif

#define LIBRARY_ADAPTERS(family, bytes)                                                            \
  LIBRARY_ADAPTER(family, classic, WM_CLASSIC, bytes)                                              \
  LIBRARY_ADAPTER(family, tuned, WM_TUNED, bytes)

/* The table entry for an adapter. No `classic` workspace needs setting up. */
#define LIBRARY_IMPL(family_, name_, flags_, set_up_)                                              \
  {.family = #family_,                                                                             \
   .name = #name_,                                                                                 \
   .flags = (flags_),                                                                              \
   .run = WITH_CUDA(run_##name_),                                                                  \
   .workspace_bytes = WITH_CUDA(bytes_##name_),                                                    \
   .set_up = WITH_CUDA(set_up_)}

/* The entry for a family's `family_cub_run` and `family_cub_bytes`, from its cub.cu. */
#define CUB_IMPL(family_)                                                                          \
  {.family = #family_,                                                                             \
   .name = "cub",                                                                                  \
   .flags = WM_PEER,                                                                               \
   .run = WITH_CUDA(family_##_cub_run),                                                            \
   .workspace_bytes = WITH_CUDA(family_##_cub_bytes)}

#define DECLARE_CUB(family)                                                                        \
  int family##_cub_run(const wm_call *call);                                                       \
  size_t family##_cub_bytes(const wm_case *c)

DECLARE_CUB(scan);

DECLARE_CUB(bounds);
DECLARE_CUB(compact);
DECLARE_CUB(segsum);
DECLARE_CUB(sort);
DECLARE_CUB(contacts);

int warp_classic_run(const wm_call *call);
int warp_tuned_run(const wm_call *call);
int warp_cub_run(const wm_call *call);

int set_up_workspace(wm_call *call);

extern const wm_plugin SCAN_PLUGIN, WARP_PLUGIN, BOUNDS_PLUGIN, COMPACT_PLUGIN, SEGSUM_PLUGIN,
    SORT_PLUGIN, CONTACTS_PLUGIN, NEIGHBORS_PLUGIN, EIGEN_PLUGIN;

/* Ended by NULL. */
extern const wm_plugin *const BUILTIN_PLUGINS[];

#ifdef __cplusplus
}
#endif
#endif
