/* The families and implementations that this process knows. */
#ifndef WARPMARK_HARNESS_REGISTRY_H
#define WARPMARK_HARNESS_REGISTRY_H

#include "warpmark/plugin.h"

/* A family's own axes, then offset, then n. */
enum { MAX_AXES = WM_MAX_AXES + 2 };

typedef struct {
  wm_family table; /* with defaults filled in */
  wm_axis axes[MAX_AXES];
  size_t axis_count;
  wm_impl *impls;
  size_t impl_count;
} family_entry;

/* Entries keep their addresses once all plug-ins are added. */
typedef struct {
  family_entry *families;
  size_t count;
} registry;

/* Registers the built-in families, then the plug-ins at `paths`. */
bool registry_open(registry *known, const char *const *paths, size_t path_count, wm_error *error);
bool registry_add(registry *known, const wm_plugin *plugin, wm_error *error);
void registry_close(registry *known);

/* Names match in any letter case. The error lists the valid ones. */
family_entry *find_family(const registry *known, const char *name, wm_error *error);
const wm_impl *find_impl(const family_entry *family, const char *name);
/* The axis's position, or -1. */
int find_axis(const family_entry *family, const char *name);

static inline size_t n_axis(const family_entry *family) { return family->axis_count - 1; }
static inline size_t offset_axis(const family_entry *family) { return family->axis_count - 2; }

/* Has the family describe the case with these axis values, and checks what it says. */
bool describe_case(const family_entry *family, const double *values, uint64_t seed,
                   const void *file, wm_case *c, wm_error *error);

/* The position of the buffer with this name, or -1. */
int find_buffer(const wm_case *c, const char *name);

#endif
