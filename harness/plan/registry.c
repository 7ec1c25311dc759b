#include "harness/plan/registry.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "suites/builtin.h"
#include "support/base.h"

static const wm_axis OFFSET_AXIS = {"offset", "elements by which every pointer is misaligned",
                                    .high = 255, .flags = WM_AXIS_MINOR};
static const wm_axis N_AXIS = {"n", "the size", .initial = 1024, .high = 0x1p48,
                               .flags = WM_AXIS_GENERATOR};

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.+"

/* Names become parts of case ids, file names and comma-separated options. */
static bool check_name(const char *kind, const char *name, wm_error *error) {
  if (name && *name && *name != '.' && strlen(name) <= 64 && !name[strspn(name, NAME_CHARACTERS)])
    return true;
  return wm_fail(
      error, "the %s name '%s' must be 1 to 64 letters, digits or _-.+ and not start with a dot",
      kind, name ? name : "");
}

family_entry *find_family(const registry *known, const char *name, wm_error *error) {
  for (size_t i = 0; i < known->count; i++)
    if (strcasecmp(known->families[i].table.name, name) == 0)
      return &known->families[i];
  wm_fail(error, "unknown family '%s'; the families are ", name);
  for (size_t i = 0; i < known->count; i++)
    list_in_error(error, known->families[i].table.name);
  return NULL;
}

const wm_impl *find_impl(const family_entry *family, const char *name) {
  for (size_t i = 0; i < family->impl_count; i++)
    if (strcasecmp(family->impls[i].name, name) == 0)
      return &family->impls[i];
  return NULL;
}

int find_axis(const family_entry *family, const char *name) {
  for (size_t i = 0; i < family->axis_count; i++)
    if (strcasecmp(family->axes[i].name, name) == 0)
      return (int)i;
  return -1;
}

int find_buffer(const wm_case *c, const char *name) {
  for (int i = 0; i < WM_MAX_BUFFERS && c->buffers[i].name; i++)
    if (strcmp(c->buffers[i].name, name) == 0)
      return i;
  return -1;
}

static bool add_impl(registry *known, const wm_impl *impl, wm_error *error) {
  if (!check_name("implementation", impl->name, error))
    return false;
  family_entry *const family = find_family(known, impl->family ? impl->family : "", error);
  if (!family)
    return fail_within(error, "implementation '%s'", impl->name);
  if (find_impl(family, impl->name))
    return wm_fail(error, "duplicate name: %s/%s exists already", family->table.name, impl->name);
  family->impls = grow(family->impls, family->impl_count, sizeof *impl);
  family->impls[family->impl_count++] = *impl;
  return true;
}

static bool add_axis(family_entry *family, wm_axis axis, wm_error *error) {
  if (!check_name("axis", axis.name, error))
    return false;
  if (find_axis(family, axis.name) >= 0 || strcasecmp(axis.name, "input") == 0)
    return wm_fail(error, "duplicate name: the axis '%s' exists already", axis.name);
  if (axis.choices && (!*axis.choices || axis.choices[strspn(axis.choices, NAME_CHARACTERS ",")]))
    return wm_fail(error, "the choices of '%s' must be names separated by commas", axis.name);
  if (axis.choices)
    axis.initial = 0;
  else if (!(axis.low <= axis.initial && axis.initial <= axis.high))
    return wm_fail(error, "the axis '%s' needs low <= initial <= high", axis.name);
  if (!axis.help)
    axis.help = "";
  family->axes[family->axis_count++] = axis;
  return true;
}

static const char *reference_skip(const wm_case *c) { return c->reference_skip; }

static bool add_family(registry *known, const wm_family *table, wm_error *error) {
  if (!check_name("family", table->name, error))
    return false;
  wm_error unknown;
  if (find_family(known, table->name, &unknown))
    return wm_fail(error, "duplicate name: the family '%s' exists already", table->name);
  if (!table->describe || !table->generate || !table->reference ||
      (table->expect && !table->compare))
    return wm_fail(
        error,
        "the family '%s' needs describe, generate and reference, and compare if it has expect",
        table->name);

  family_entry family = {.table = *table};
  family.table.help = table->help ? table->help : "";
  family.table.item = table->item ? table->item : "items";
  for (const wm_axis *axis = table->axes; axis && axis->name; axis++) {
    if (family.axis_count == WM_MAX_AXES)
      return wm_fail(error, "the family '%s' has more than %d axes", table->name, WM_MAX_AXES);
    if (!add_axis(&family, *axis, error))
      return false;
  }
  if (!add_axis(&family, OFFSET_AXIS, error) || !add_axis(&family, N_AXIS, error))
    return false;
  known->families = grow(known->families, known->count, sizeof family);
  known->families[known->count++] = family;
  const wm_impl reference = {table->name, "reference", table->reference, .flags = WM_ON_HOST,
                             .unsupported = reference_skip};
  return add_impl(known, &reference, error);
}

bool registry_add(registry *known, const wm_plugin *plugin, wm_error *error) {
  if (plugin->version != WM_PLUGIN_VERSION)
    return wm_fail(error,
                   "wrong version: it is written for plug-in version %u, this program takes %d",
                   plugin->version, WM_PLUGIN_VERSION);
  for (const wm_family *family = plugin->families; family && family->name; family++)
    if (!add_family(known, family, error))
      return false;
  for (const wm_impl *impl = plugin->impls; impl && (impl->family || impl->name); impl++)
    if (!add_impl(known, impl, error))
      return false;
  return true;
}

/* The library stays loaded: the tables point into it. */
static bool load_plugin(registry *known, const char *path, wm_error *error) {
  char *const local = format("%s%s", strchr(path, '/') ? "" : "./", path);
  void *const library = dlopen(local, RTLD_NOW | RTLD_LOCAL);
  free(local);
  if (!library)
    return wm_fail(error, "%s", dlerror());
  const wm_plugin *const plugin = dlsym(library, "wm_plugin_table");
  if (!plugin)
    return wm_fail(error, "missing symbol: it does not define wm_plugin_table");
  if (!registry_add(known, plugin, error))
    return false;
  for (const wm_impl *impl = plugin->impls; impl && impl->name; impl++)
    if (!impl->run)
      return wm_fail(error, "%s/%s has no run function", impl->family, impl->name);
  return true;
}

bool registry_open(registry *known, const char *const *paths, size_t path_count, wm_error *error) {
  *known = (registry){0};
  for (const wm_plugin *const *plugin = BUILTIN_PLUGINS; *plugin; plugin++)
    if (!registry_add(known, *plugin, error))
      return false;
  for (size_t i = 0; i < path_count; i++)
    if (!load_plugin(known, paths[i], error))
      return fail_within(error, "plug-in %s", paths[i]);
  return true;
}

void registry_close(registry *known) {
  for (size_t i = 0; i < known->count; i++)
    free(known->families[i].impls);
  free(known->families);
  *known = (registry){0};
}

static bool check_buffer(const wm_case *c, int index, wm_error *error) {
  const wm_buffer *const buffer = &c->buffers[index];
  if (!check_name("buffer", buffer->name, error))
    return false;
  if (find_buffer(c, buffer->name) != index)
    return wm_fail(error, "two buffers are named '%s'", buffer->name);
  if (wm_row_bytes(buffer) == 0 || (double)buffer->count * (double)wm_row_bytes(buffer) > 0x1p58)
    return wm_fail(error, "the buffer '%s' has an unknown type or over 2^58 bytes", buffer->name);
  if (!buffer->fed_by)
    return true;
  const int source = find_buffer(c, buffer->fed_by);
  if (source < 0 || buffer->role != WM_INPUT || c->buffers[source].role != WM_OUTPUT ||
      c->buffers[source].count != buffer->count ||
      wm_row_bytes(&c->buffers[source]) != wm_row_bytes(buffer))
    return wm_fail(error, "'%s' must be an input, fed by an output of its size", buffer->name);
  return true;
}

bool describe_case(const family_entry *family, const double *values, uint64_t seed,
                   const void *file, wm_case *c, wm_error *error) {
  *c = (wm_case){.n = (uint64_t)values[n_axis(family)], .seed = seed, .file = file};
  memcpy(c->axis, values, offset_axis(family) * sizeof *values);
  wm_fail(error, "the family refused the case");
  if (!family->table.describe(c, error))
    return false;
  c->steps = c->steps ? c->steps : 1;
  bool has_output = false;
  for (int i = 0; i < WM_MAX_BUFFERS && c->buffers[i].name; i++) {
    if (!check_buffer(c, i, error))
      return false;
    has_output |= c->buffers[i].role == WM_OUTPUT || c->buffers[i].role == WM_INOUT;
  }
  return has_output || c->skip || wm_fail(error, "the family describes no output to check");
}
