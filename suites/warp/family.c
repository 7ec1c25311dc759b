#include <float.h>
#include <math.h>

#include "reference/warp.h"
#include "suites/builtin.h"
#include "support/base.h"

enum { OP, MASK, WIDTH, CHAIN, DATA };
enum { RANDOM, ONE_NAN, ALL_NAN, EQUAL, LOWEST, MINUS_INF, PLUS_INF, ZEROS };
enum { IN, MASKS, SOURCES, OUT };
enum { LANES = 32 };

static const wm_axis AXES[] = {
    {"op", "the operation", .choices = "broadcast3,broadcast4,min3,max3,dot,argmin,argmax,scan"},
    {"mask", "whether every lane takes part", .choices = "full,partial", .flags = WM_AXIS_MINOR},
    {"width", "the lanes in a broadcast's group", .initial = LANES, .low = 1, .high = LANES,
     .flags = WM_AXIS_MINOR},
    {"chain", "how many dependent calls each lane makes", .initial = 128, .low = 1, .high = 1 << 16,
     .flags = WM_AXIS_MINOR},
    {"data", "the lanes' values; all but random need chain=1",
     .choices = "random,nan,allnan,equal,lowest,neginf,inf,zeros",
     .flags = WM_AXIS_MINOR | WM_AXIS_GENERATOR},
    {0}};

static wm_warp_args args_for(const wm_case *c, void *const *in, void *const *out) {
  const wm_warp_op op = (wm_warp_op)c->axis[OP];
  const bool grouped = op == WM_WARP_BROADCAST3 || op == WM_WARP_BROADCAST4;
  return (wm_warp_args){.op = op,
                        .width = grouped ? (uint32_t)c->axis[WIDTH] : LANES,
                        .chain = (uint32_t)c->axis[CHAIN],
                        .n = c->n,
                        .in = in[IN],
                        .masks = in[MASKS],
                        .sources = in[SOURCES],
                        .out = out[OUT]};
}

wm_warp_args wm_warp_args_of(const wm_call *call) {
  return args_for(call->c, call->data, call->data);
}

static bool describe(wm_case *c, wm_error *error) {
  const uint32_t width = (uint32_t)c->axis[WIDTH];
  if (width & (width - 1))
    return wm_fail(error, "width must be 1, 2, 4, 8, 16 or 32");
  if (c->axis[DATA] != RANDOM && c->axis[CHAIN] != 1)
    return wm_fail(error, "this data needs -a chain=1, since a chain changes the values' low bits");
  c->buffers[IN] = (wm_buffer){"in", WM_INPUT, WM_FLOAT4, .count = c->n};
  c->buffers[MASKS] = (wm_buffer){"masks", WM_INPUT, WM_U32, .count = ceil_div(c->n, LANES)};
  c->buffers[SOURCES] = (wm_buffer){"sources", WM_INPUT, WM_U32, .count = c->n};
  c->buffers[OUT] = (wm_buffer){"out", WM_OUTPUT, WM_FLOAT4, .count = c->n};
  c->items = c->n * (uint64_t)c->axis[CHAIN];
  return true;
}

static float special_value(int data, float random, uint64_t i, uint64_t key) {
  switch (data) {
  case ONE_NAN:
    return i / 4 % LANES == wm_random(key, i / 4 / LANES) % LANES ? NAN : random;
  case ALL_NAN:
    return NAN;
  case EQUAL:
    return 1.5F;
  case LOWEST:
    return -FLT_MAX;
  case MINUS_INF:
    return -INFINITY;
  case PLUS_INF:
    return INFINITY;
  case ZEROS:
    return copysignf(0, random);
  default:
    return random;
  }
}

/* Partial masks are dense, sparse, of one lane or empty. A lane reads from one that takes part. */
static void generate_warp(const wm_case *c, const wm_warp_args *args, uint64_t warp, uint32_t *mask,
                          uint32_t *sources) {
  const uint32_t present = (uint32_t)min_u64(LANES, c->n - warp * LANES);
  const uint64_t bits = wm_random(wm_key(c, MASKS), warp), key = wm_key(c, SOURCES);
  const uint32_t partial[] = {(uint32_t)bits, (uint32_t)(bits & bits >> 32), 1U << bits % LANES,
                              warp % 16 == 7 ? 0 : (uint32_t)bits << 16};
  *mask = (c->axis[MASK] != 0 ? partial[warp % 4] : UINT32_MAX) & UINT32_MAX >> (LANES - present);
  for (uint32_t lane = 0; lane < present; lane++) {
    const uint32_t group = lane / args->width * args->width;
    const uint64_t reader = args->op == WM_WARP_DOT ? lane : group;
    uint32_t source = (uint32_t)(wm_random(key, warp * LANES + reader) % args->width);
    while (*mask >> lane & 1 && !(*mask >> (group + source) & 1))
      source = (source + 1) % args->width;
    sources[lane] = source;
  }
}

static void generate(const wm_case *c, void *const *in) {
  const wm_warp_args args = args_for(c, in, in);
  wm_fill_uniform(c, in, IN, -1, 1);
  float *const values = in[IN];
  for (uint64_t i = 0; c->step == 0 && c->axis[DATA] != RANDOM && i < 4 * c->n; i++)
    values[i] = special_value((int)c->axis[DATA], values[i], i, wm_key(c, OUT));
  for (uint64_t warp = 0; warp < ceil_div(c->n, LANES); warp++)
    generate_warp(c, &args, warp, (uint32_t *)in[MASKS] + warp,
                  (uint32_t *)in[SOURCES] + warp * LANES);
}

REFERENCE_ADAPTER(warp)

static void compare(const wm_case *c, const wm_views *views, wm_verdict *verdict) {
  const wm_warp_args args = args_for(c, views->in, views->got);
  warp_compare(&args, views->want[OUT], verdict);
}

static const char *cub_unsupported(const wm_case *c) {
  return c->axis[WIDTH] == LANES ? NULL : "CUB fixes a broadcast's width at compile time";
}

static const wm_impl IMPLS[] = {
    {"warp", "classic", WITH_CUDA(warp_classic_run), .flags = WM_REPRODUCIBLE},
    {"warp", "tuned", WITH_CUDA(warp_tuned_run), .flags = WM_REPRODUCIBLE},
    {"warp", "cub", WITH_CUDA(warp_cub_run), .flags = WM_PEER, .unsupported = cub_unsupported},
    {0}};

static const wm_family FAMILIES[] = {
    {.name = "warp",
     .help = "warp-level device functions, timed as a dependent chain",
     .axes = AXES,
     .describe = describe,
     .generate = generate,
     .reference = reference,
     .compare = compare,
     .item = "operations"},
    {0}};

const wm_plugin WARP_PLUGIN = {WM_PLUGIN_VERSION, IMPLS, FAMILIES};
