/* The ready-made generators and comparisons of warpmark/kit.h. */
#include "reference/values.h"

#include <math.h>

#include "warpmark/kit.h"

void wm_fill_bits(const wm_case *c, void *const *in, int buffer) {
  const wm_type type = c->buffers[buffer].type;
  const uint64_t key = wm_key(c, (uint64_t)buffer), count = value_count(&c->buffers[buffer]);
  void *const array = in[buffer];
#pragma omp parallel for if (count > PARALLEL_MIN)
  for (uint64_t i = 0; i < count; i++)
    set_bits(type, array, i, wm_random(key, i));
}

void wm_fill_uniform(const wm_case *c, void *const *in, int buffer, double low, double high) {
  const wm_type type = c->buffers[buffer].type;
  const uint64_t key = wm_key(c, (uint64_t)buffer), count = value_count(&c->buffers[buffer]);
  void *const array = in[buffer];
#pragma omp parallel for if (count > PARALLEL_MIN)
  for (uint64_t i = 0; i < count; i++) {
    const double value = low + (high - low) * wm_random_unit(key, i);
    if (is_real(type))
      set_real(type, array, i, value);
    else
      set_bits(type, array, i, (uint64_t)fmax(value, 0));
  }
}

void wm_fill_whole(const wm_case *c, void *const *in, int buffer, int32_t low, int32_t high) {
  const wm_type type = c->buffers[buffer].type;
  const uint64_t key = wm_key(c, (uint64_t)buffer), count = value_count(&c->buffers[buffer]);
  const uint64_t choices = (uint64_t)((int64_t)high - low + 1);
  void *const array = in[buffer];
#pragma omp parallel for if (count > PARALLEL_MIN)
  for (uint64_t i = 0; i < count; i++) {
    const int64_t value = low + (int64_t)((wm_random(key, i) >> 32) * choices >> 32);
    if (is_real(type))
      set_real(type, array, i, (double)value);
    else
      set_bits(type, array, i, (uint64_t)value);
  }
}

void compare_bits(wm_type type, const void *got, const void *want, uint64_t count, const char *name,
                  wm_verdict *verdict) {
#pragma omp parallel if (count > PARALLEL_MIN)
  {
    wm_tally tally = {0};
#pragma omp for nowait
    for (uint64_t i = 0; i < count; i++) {
      const uint64_t value = bits_at(type, got, i), expected = bits_at(type, want, i);
      if (value != expected && is_real(type))
        wm_tally_wrong(&tally, i, "wrong value", real_at(type, got, i), real_at(type, want, i), 0);
      else
        wm_tally_equal(&tally, i, "wrong value", value, expected);
    }
    wm_verdict_add(verdict, name, &tally);
  }
}

void wm_compare_exact(const wm_case *c, const wm_views *views, int buffer, wm_verdict *verdict) {
  const wm_buffer *const about = &c->buffers[buffer];
  compare_bits(about->type, views->got[buffer], views->want[buffer], value_count(about),
               about->name, verdict);
}

void wm_compare_close(const wm_case *c, const wm_views *views, int buffer, double absolute,
                      double relative, wm_verdict *verdict) {
  const wm_buffer *const about = &c->buffers[buffer];
  const uint64_t count = value_count(about);
  if (!is_real(about->type)) {
    wm_compare_exact(c, views, buffer, verdict);
    return;
  }
#pragma omp parallel if (count > PARALLEL_MIN)
  {
    wm_tally tally = {0};
#pragma omp for nowait
    for (uint64_t i = 0; i < count; i++) {
      const double expected = real_at(about->type, views->want[buffer], i);
      wm_tally_close(&tally, i, real_at(about->type, views->got[buffer], i), expected,
                     absolute + relative * fabs(expected));
    }
    wm_verdict_add(verdict, about->name, &tally);
  }
}
