/* A plug-in that adds a family: the mean of each element's neighbourhood in one dimension.
 * Build it with either compiler; nvcc adds the GPU implementation:
 *   cc -shared -fPIC -O2 -I include examples/stencil.c -o stencil.so
 *   nvcc -x cu -shared -Xcompiler -fPIC -arch=native -I include examples/stencil.c -o stencil.so
 * Then:
 *   build/warpmark check --plugin stencil.so -f stencil
 *   build/warpmark run --plugin stencil.so -f stencil -a radius=1,4 */
#include <float.h>
#include <warpmark/kit.h>

enum { RADIUS };  /* the axes */
enum { IN, OUT }; /* the buffers */

static const wm_axis AXES[] = {
    {.name = "radius", .help = "neighbours on each side", .initial = 2, .low = 0, .high = 64}, {0}};

static bool describe(wm_case *c, wm_error *error) {
  (void)error;
  const wm_buffer in = {.name = "in", .role = WM_INPUT, .type = WM_F32, .count = c->n};
  const wm_buffer out = {.name = "out", .role = WM_OUTPUT, .type = WM_F32, .count = c->n};
  c->buffers[IN] = in;
  c->buffers[OUT] = out;
  c->items = c->n;
  c->bytes = 2 * c->n * sizeof(float);
  return true;
}

/* The kit's values depend on the seed and the step, so the fresh inputs differ by themselves. */
static void generate(const wm_case *c, void *const *in) { wm_fill_uniform(c, in, IN, -1, 1); }

/* Elements past either end count as zero. */
static int reference(const wm_call *call) {
  const int64_t n = (int64_t)call->c->n, radius = (int64_t)call->c->axis[RADIUS];
  const float *const in = (const float *)call->data[IN];
  float *const out = (float *)call->data[OUT];
  for (int64_t i = 0; i < n; i++) {
    double sum = 0;
    for (int64_t j = i - radius; j <= i + radius; j++)
      sum += j >= 0 && j < n ? (double)in[j] : 0;
    out[i] = (float)(sum / (double)(2 * radius + 1));
  }
  return 0;
}

/* A mean of w values below 1 takes w - 1 additions and a division, and the reference is rounded
 * once. Each of those moves it by at most eps / 2. */
static void compare(const wm_case *c, const wm_views *views, wm_verdict *verdict) {
  const double width = 2 * c->axis[RADIUS] + 1;
  wm_compare_close(c, views, OUT, (width + 1) * (double)FLT_EPSILON / 2, 0, verdict);
}

#ifdef __CUDACC__
__host__ __device__
#endif
    static float
    mean_at(const float *in, int64_t n, int64_t radius, int64_t i) {
  float sum = 0;
  for (int64_t j = i < radius ? 0 : i - radius; j <= i + radius && j < n; j++)
    sum += in[j];
  return sum / (float)(2 * radius + 1);
}

static int run_on_host(const wm_call *call) {
  const int64_t n = (int64_t)call->c->n, radius = (int64_t)call->c->axis[RADIUS];
  for (int64_t i = 0; i < n; i++)
    ((float *)call->data[OUT])[i] = mean_at((const float *)call->data[IN], n, radius, i);
  return 0;
}

#ifdef __CUDACC__
__global__ void stencil(const float *in, float *out, int64_t n, int64_t radius) {
  const int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = mean_at(in, n, radius, i);
}

static int run_on_device(const wm_call *call) {
  stencil<<<(unsigned)(call->c->n / 256 + 1), 256, 0, call->stream>>>(
      (const float *)call->data[IN], (float *)call->data[OUT], (int64_t)call->c->n,
      (int64_t)call->c->axis[RADIUS]);
  return cudaGetLastError();
}
#endif

static const wm_impl IMPLS[] = {
    {.family = "stencil", .name = "loop", .run = run_on_host, .flags = WM_ON_HOST | WM_PEER},
#ifdef __CUDACC__
    {.family = "stencil", .name = "naive", .run = run_on_device},
#endif
    {0}};

static const wm_family FAMILIES[] = {{.name = "stencil",
                                      .help = "the mean of each element's neighbourhood",
                                      .axes = AXES,
                                      .describe = describe,
                                      .generate = generate,
                                      .reference = reference,
                                      .compare = compare},
                                     {0}};

const wm_plugin wm_plugin_table = {WM_PLUGIN_VERSION, IMPLS, FAMILIES};
