/* Each CPU reference against something independent: a naive loop, brute force or a closed form. */
#include <float.h>

#include "kit/verdict.h"
#include "reference/bounds.h"
#include "reference/compact.h"
#include "reference/contacts.h"
#include "reference/eigen.h"
#include "reference/neighbors.h"
#include "reference/scan.h"
#include "reference/segsum.h"
#include "reference/sort.h"
#include "reference/warp.h"
#include "suites/eigen/matrix.h"
#include "suites/neighbors/molecule.h"
#include "tests/common.h"

enum { N = 300007 }; /* several pieces of each parallel reference */

static uint32_t *random_words(uint64_t key, uint64_t n, uint64_t modulus) {
  uint32_t *const words = ARRAY(uint32_t, n);
  for (uint64_t i = 0; i < n; i++)
    words[i] = (uint32_t)(wm_random(key, i) % modulus);
  return words;
}

TEST(scan_matches_closed_forms) {
  uint32_t *const numbers = ARRAY(uint32_t, N), total = 0;
  float *const lanes = ARRAY(float, (size_t)4 * N), totals[4];
  for (uint32_t i = 0; i < N; i++)
    numbers[i] = i;
  for (uint32_t i = 0; i < 4 * N; i++)
    lanes[i] = (float)(i % 4) - 0.5F;
  scan_reference(&(wm_scan_args){WM_U32, false, N, numbers, numbers, &total});
  scan_reference(&(wm_scan_args){WM_FLOAT4, true, N, lanes, lanes, totals});
  for (uint64_t i = 0; i < N; i++) {
    assert_int_equal(numbers[i], (uint32_t)(i * (i - 1) / 2));
    assert_near(lanes[4 * i + 3], 2.5 * (double)(i + 1), 0);
  }
  assert_int_equal(total, (uint32_t)((uint64_t)N * (N - 1) / 2));
  assert_near(totals[0], -0.5 * N, 0);
}

TEST(scan_keeps_outputs_before_an_infinity) {
  float values[] = {1, 2, INFINITY, 4};
  scan_reference(&(wm_scan_args){WM_F32, false, 4, values, values, NULL});
  assert_memory_equal(values, ((float[]){0, 1, 3, INFINITY}), sizeof values);
}

/* The comparison passes quickly over outputs that are no worse than an earlier one. */
TEST(the_scan_comparison_finds_the_worst_error_in_any_place) {
  enum { COUNT = 700, FLOATS = 4 * COUNT, EARLY = 4 * 130 };
  float *const in = ARRAY(float, FLOATS), *const out = ARRAY(float, FLOATS);
  for (size_t i = 0; i < FLOATS; i++)
    in[i] = 0.5F;
  for (size_t at = EARLY + 1; at < FLOATS; at++) {
    const wm_scan_args args = {
        .type = WM_FLOAT4, .n = COUNT, .in = in, .out = out, .inclusive = at % 3 == 0};
    scan_mark marks[2];
    scan_marks(&args, marks);
    scan_reference(&args);
    /* From the 129th sum on, the bound is a little over 2^-17 of the sum. */
    const float right = out[at];
    out[EARLY] *= 1 + 0x1p-18F;
    out[at] = right * (1 + 0x1.4p-18F);
    wm_verdict within = {0}, beyond = {0};
    scan_compare(&args, marks, &within);
    assert_null(within.buffer);
    assert_near(within.tally.worst_error, (double)(out[at] - right), 0);
    out[at] = at % 5 == 0 ? NAN : right * (1 + 0x1.1p-17F);
    scan_compare(&args, marks, &beyond);
    assert_true(beyond.tally.wrong == 1 && beyond.tally.index == at);
  }
}

TEST(bounds_ignore_nan_unless_it_is_all_there_is) {
  const float points[] = {1, NAN, NAN, 99, -2, 5, NAN, -99, 0, 3, NAN, 0};
  float box[8];
  bounds_reference(&(wm_bounds_args){3, points, box});
  assert_true(box[0] == -2 && box[1] == 3 && isnan(box[2]) && box[4] == 1 && box[5] == 5 &&
              isnan(box[6]) && box[7] == 0);
  bounds_reference(&(wm_bounds_args){0, points, box});
  assert_true(box[0] == INFINITY && box[4] == -INFINITY);
}

TEST(compact_matches_a_loop) {
  uint32_t *const items = random_words(1, N, 1000), *const out = ARRAY(uint32_t, N);
  uint64_t count = 0, next = 0;
  compact_reference(&(wm_compact_args){N, items, NULL, 300, out, &count});
  for (uint64_t i = 0; i < N; i++)
    if (items[i] < 300)
      assert_int_equal(out[next++], items[i]);
  assert_int_equal(count, next);
}

TEST(segsum_matches_a_loop) {
  uint32_t *const keys = random_words(2, N, 2), *const run_keys = ARRAY(uint32_t, N);
  float *const values = ARRAY(float, N), *const sums = ARRAY(float, N), sum = 0;
  memset(keys + 10000, 0, 100000 * sizeof *keys);
  for (uint64_t i = 0; i < N; i++)
    values[i] = (float)(wm_random(3, i) % 9);
  uint64_t count = 0, next = 0;
  segsum_reference(&(wm_segsum_args){N, keys, values, run_keys, sums, &count});
  for (uint64_t i = 0; i < N; i++) {
    sum += values[i];
    if (i + 1 < N && keys[i] == keys[i + 1])
      continue;
    assert_true(run_keys[next] == keys[i] && sums[next] == sum);
    next++;
    sum = 0;
  }
  assert_int_equal(count, next);
}

static int ascending(const void *a, const void *b) {
  return (*(const uint64_t *)a > *(const uint64_t *)b) -
         (*(const uint64_t *)a < *(const uint64_t *)b);
}

TEST(sort_matches_qsort) {
  uint32_t *const keys = random_words(4, N, 1ULL << 32), *const ranks = ARRAY(uint32_t, N);
  uint32_t *const sorted_keys = ARRAY(uint32_t, N), *const sorted_ranks = ARRAY(uint32_t, N);
  uint64_t *const packed = ARRAY(uint64_t, N);
  for (uint32_t i = 0; i < N; i++) {
    ranks[i] = i;
    packed[i] = (uint64_t)(keys[i] >> 3 & 0x7FFFF) << 32 | i;
  }
  qsort(packed, N, sizeof *packed, ascending);
  sort_reference(&(wm_sort_args){WM_U32, 3, 22, N, keys, ranks, sorted_keys, sorted_ranks});
  for (uint32_t i = 0; i < N; i++)
    assert_true(sorted_ranks[i] == (uint32_t)packed[i] && sorted_keys[i] == keys[sorted_ranks[i]]);
}

/* Most keys share their high bytes, so groups are split again and again, beside parts that are
 * small or empty. An odd and an even number of digits end on different sides. */
TEST(sort_splits_crowded_groups_stably) {
  enum { COUNT = 400009 };
  uint64_t *const keys = ARRAY(uint64_t, COUNT), *const sorted = ARRAY(uint64_t, COUNT);
  uint64_t *const packed = ARRAY(uint64_t, COUNT);
  uint32_t *const ranks = ARRAY(uint32_t, COUNT);
  for (uint32_t bits = 0; bits <= 40; bits += 8) {
    for (uint32_t i = 0; i < COUNT; i++) {
      const uint32_t width = i % 16 == 0 || bits == 0 ? bits : 1;
      keys[i] = wm_random(bits, i) & (((uint64_t)1 << width) - 1);
      packed[i] = keys[i] << 20 | i;
    }
    qsort(packed, COUNT, sizeof *packed, ascending);
    sort_ex_reference(&(wm_sort_ex_args){.type = WM_U64,
                                         .value_kind = WM_VALUES_RANKS,
                                         .n = COUNT,
                                         .keys = keys,
                                         .sorted_keys = sorted,
                                         .sorted_values = ranks});
    for (uint32_t i = 0; i < COUNT; i++)
      assert_true((sorted[i] << 20 | ranks[i]) == packed[i]);
  }
}

TEST(warp_operations_match_hand_results) {
  float in[32][4], out[32][4];
  uint32_t sources[32], mask = 0x00FFFF00, lane_bits = 0;
  for (uint32_t lane = 0; lane < 32; lane++) {
    memcpy(in[lane], (float[]){(float)(lane % 5), -INFINITY, lane == 9 ? NAN : (float)lane, 7},
           sizeof in[lane]);
    sources[lane] = 2;
  }
  wm_warp_args args = {WM_WARP_MAX3, 32, 1, 32, in[0], &mask, sources, out[0]};
  warp_reference(&args);
  assert_memory_equal(out[0], ((float[]){4, -INFINITY, 23, 0}), sizeof out[0]);
  args.op = WM_WARP_ARGMIN;
  warp_reference(&args);
  memcpy(&lane_bits, &out[31][1], sizeof lane_bits);
  assert_true(out[31][0] == 0 && lane_bits == 10);
  args.op = WM_WARP_BROADCAST4;
  args.width = 8;
  warp_reference(&args);
  assert_memory_equal(out[23], in[18], sizeof out[0]);
}

static bool has_contact(const wm_contact *list, uint64_t count, const wm_contact *wanted) {
  for (uint64_t i = 0; i < count; i++)
    if (list[i].a == wanted->a && list[i].b == wanted->b && list[i].shape == wanted->shape)
      return true;
  return false;
}

static void assert_step_by_brute_force(const wm_contacts_args *args) {
  uint64_t over = 0, persisting = 0;
  for (const wm_contact *one = args->contacts; one < args->contacts + *args->contact_count; one++) {
    float total = 0;
    for (const wm_contact *other = args->contacts; other < args->contacts + *args->contact_count;
         other++)
      total += other->a == one->a && other->b == one->b ? other->force : 0;
    const bool exceeds = total > one->threshold * *args->dt;
    assert_int_equal(has_contact(args->exceeded, *args->exceeded_count, one), exceeds);
    over += exceeds;
    persisting += exceeds && has_contact(args->previous, *args->previous_count, one);
  }
  const wm_contact_counts counts = *args->counts;
  assert_true(*args->exceeded_count == over && counts.persisting == persisting &&
              counts.found == over - persisting &&
              counts.lost == *args->previous_count - persisting);
  for (const wm_contact *one = args->exceeded + 1; one < args->exceeded + over; one++)
    assert_true(one[-1].a < one->a ||
                (one[-1].a == one->a &&
                 (one[-1].b < one->b || (one[-1].b == one->b && one[-1].shape > one->shape))));
  for (uint64_t i = 0; i < counts.lost + over; i++) {
    assert_int_equal(has_contact(args->exceeded, over, &args->events[i]), i >= counts.lost);
    assert_int_equal(has_contact(args->previous, *args->previous_count, &args->events[i]),
                     i < counts.lost || i >= counts.lost + counts.found);
    assert_int_equal(args->events[i].total == 0, i < counts.lost);
  }
}

TEST(contacts_match_brute_force) {
  enum { COUNT = 400 };
  static wm_contact contacts[COUNT], lists[2][COUNT], events[2 * COUNT];
  uint64_t count = COUNT, kept_counts[2] = {0, 0};
  const float dt = 0.5F;
  wm_contact_counts counts;
  for (uint64_t step = 0; step < 4; step++) {
    for (uint64_t i = 0; i < COUNT; i++)
      contacts[i] = (wm_contact){.shape = COUNT - i,
                                 .force = (float)(wm_random(step, i) % 4),
                                 .threshold = (float)(i % 23),
                                 .a = wm_random(8, i) % 3 << 32 | wm_random(9, i) % 5,
                                 .b = wm_random(10, i) % 7 - 1};
    const wm_contacts_args args = {COUNT,
                                   NULL,
                                   &dt,
                                   contacts,
                                   &count,
                                   lists[step % 2],
                                   &kept_counts[step % 2],
                                   lists[1 - step % 2],
                                   &kept_counts[1 - step % 2],
                                   events,
                                   &counts};
    contacts_reference(&args);
    assert_step_by_brute_force(&args);
    assert_true(step == 0 || (counts.lost && counts.found && counts.persisting));
  }
}

static double squared_gap(double offset, double extent) {
  const double gap = fabs(offset) - extent;
  return gap > 0 ? gap * gap : 0;
}

/* Tries every translation of up to `most` cells, with no rounding and no grid. A gap over `limit`
 * may come out larger: only the last cell vector has a z, so whole layers are passed over. */
static double brute_gap(const double box[9], vec d, vec extent, int most, double limit) {
  assert_true(box[2] == 0 && box[5] == 0 && box[1] == 0);
  double least = HUGE_VAL;
  for (int k = -most; k <= most; k++) {
    const double in_z = squared_gap(d.at[2] + k * box[8], extent.at[2]);
    for (int j = -most; j <= most && in_z <= limit * limit; j++) {
      const double in_yz = in_z + squared_gap(d.at[1] + j * box[4] + k * box[7], extent.at[1]);
      for (int i = -most; i <= most && in_yz <= limit * limit; i++) {
        const double x = d.at[0] + i * box[0] + j * box[3] + k * box[6];
        least = fmin(least, in_yz + squared_gap(x, extent.at[0]));
      }
    }
  }
  return sqrt(least);
}

static vec row_of(const double *rows, uint64_t i) {
  return (vec){{rows[4 * i], rows[4 * i + 1], rows[4 * i + 2]}};
}

static void assert_tiles_by_brute_force(const wm_neighbors_args *args) {
  uint64_t expected = 0;
  for (uint32_t y = 0; y < wm_block_count(args->n); y++)
    for (uint32_t x = y; x < wm_block_count(args->n); x++) {
      const vec center = row_of(args->centers, x), extent = row_of(args->extents, x);
      if (brute_gap(args->box, vec_sub(center, row_of(args->centers, y)),
                    vec_add(extent, row_of(args->extents, y)), 4, args->cutoff) >= args->cutoff)
        continue;
      expected++;
      uint64_t at = 0;
      while (at < args->result->tiles && !(args->tiles[at].x == x && args->tiles[at].y == y))
        at++;
      assert_true(at < args->result->tiles);
      uint32_t flags = 0;
      for (uint32_t i = 0; i < 32 && x != y; i++)
        flags |=
            (uint32_t)(brute_gap(args->box, vec_sub(row_of(args->positions, 32 * y + i), center),
                                 extent, 4, args->cutoff) < args->cutoff)
            << i;
      assert_int_equal(args->flags[at],
                       x == y || __builtin_popcount(flags) > 12 ? UINT32_MAX : flags);
    }
  assert_int_equal(args->result->tiles, expected);
}

TEST(neighbors_match_brute_force) {
  enum { ATOMS = 1300, BLOCKS = 41, ROOM = BLOCKS * BLOCKS };
  static double positions[ATOMS][4], centers[BLOCKS][4], extents[BLOCKS][4];
  static wm_tile tiles[ROOM];
  static uint32_t flags[ROOM];
  static contact_range ranges[BLOCKS];
  static block_contact contacts[ROOM];
  for (box_kind kind = BOX_OPEN; kind <= BOX_SHEARED; kind++) {
    const molecule *const system = kept(generate_molecule(SCENE_LIQUID, kind, ATOMS, 0.3, kind));
    for (uint64_t i = 0; i < ATOMS; i++)
      memcpy(positions[i], &system->atoms[i], sizeof(vec));
    wm_neighbors_result result;
    const wm_neighbors_args args = {WM_F64, ATOMS,     0.3,         0,       WM_ALL_BLOCKS,
                                    ROOM,   positions, system->box, centers, extents,
                                    tiles,  flags,     &result};
    neighbors_reference(&args);
    assert_tiles_by_brute_force(&args);
    assert_true(result.tiles < BLOCKS * (BLOCKS + 1) / 2);

    uint64_t pairs = 0;
    for (uint64_t i = 0; i < ATOMS; i++)
      for (uint64_t j = 0; j < i; j++)
        pairs += brute_gap(system->box, vec_sub(system->atoms[i], system->atoms[j]), (vec){{0}},
                           kind == BOX_SHEARED ? 3 : 1, 0.3) < 0.3;
    wm_verdict verdict = {0};
    neighbors_find_pairs(&args, ranges, contacts, ROOM);
    neighbors_compare(&args, ranges, contacts, &verdict);
    assert_null(verdict.buffer);
    assert_int_equal(verdict.facts[2].value, pairs);
  }
}

TEST(lattice_distances_match_brute_force) {
  const double box[9] = {3, 0, 0, 4.1, 2.5, 0, -2.6, 1.9, 2.2};
  const lattice cell = lattice_from(box);
  int missed_by_rounding = 0;
  for (uint64_t i = 0; i < 300; i++) {
    vec d, extent;
    for (uint64_t k = 0; k < 3; k++) {
      d.at[k] = 8 * wm_random_unit(i, k) - 4;
      extent.at[k] = wm_random_unit(i, 3 + k);
    }
    const vec nearest = lattice_nearest(&cell, d), rounded = lattice_round(&cell, d);
    assert_near(sqrt(vec_dot(nearest, nearest)), brute_gap(box, d, (vec){{0}}, 9, HUGE_VAL), 1e-12);
    assert_near(lattice_gap(&cell, d, extent, 5), brute_gap(box, d, extent, 9, HUGE_VAL), 1e-12);
    missed_by_rounding += vec_dot(rounded, rounded) > vec_dot(nearest, nearest);
  }
  assert_true(missed_by_rounding > 0);
}

static const double *solve(const matrix_row *rows, uint64_t n, wm_eigen_args args,
                           wm_eigen_result *result) {
  double *const d = ARRAY(double, n), *const e = ARRAY(double, n);
  for (uint64_t i = 0; i < n; i++) {
    d[i] = rows[i].diagonal;
    e[i] = rows[i].right;
  }
  args.type = WM_F64;
  args.n = n;
  args.diagonal = d;
  args.off_diagonal = e;
  args.eigenvalues = ARRAY(double, n);
  args.result = result;
  eigen_reference(&args);
  return args.eigenvalues;
}

TEST(eigenvalues_match_closed_forms_at_any_scale) {
  enum { SIZE = 101 };
  matrix_row rows[SIZE];
  wm_eigen_result result;
  for (int exponent = -1000; exponent <= 1000; exponent += 500)
    for (matrix_kind kind = MATRIX_121; kind <= MATRIX_CLEMENT; kind++) {
      for (uint64_t i = 0; i < SIZE; i++) {
        rows[i] = generate_row(kind, WM_F64, SIZE, i, 0);
        rows[i] = (matrix_row){ldexp(rows[i].diagonal, exponent), ldexp(rows[i].right, exponent)};
      }
      const double *const values = solve(rows, SIZE, (wm_eigen_args){0}, &result);
      for (int i = 0; i < SIZE; i++)
        assert_near(ldexp(values[i], -exponent),
                    kind == MATRIX_121 ? 2 - 2 * cos(M_PI * (i + 1) / (SIZE + 1))
                                       : 2 * i - (SIZE - 1),
                    8 * DBL_EPSILON * (kind == MATRIX_121 ? 4 : SIZE));
    }
}

TEST(a_range_of_values_is_open_below_and_closed_above) {
  const matrix_row rows[] = {{3, 0}, {1, 0}, {2, 0}, {2, 0}};
  wm_eigen_result result;
  const double *const values =
      solve(rows, 4, (wm_eigen_args){.select = WM_EIGEN_BY_VALUE, .low = 1, .high = 2}, &result);
  assert_true(result.first == 1 && result.count == 2);
  assert_near(values[1], 2, 24 * DBL_EPSILON);
}

/* A chain of equal springs with free ends has the eigenvalues stiffness * (2 - 2 cos(k pi / n)).
 * A third of the way up, that is the stiffness itself, whatever its digits. */
TEST(extended_counts_tell_apart_shifts_that_differ_in_the_ninetieth_bit) {
  enum { SIZE = 300 };
  scaled_matrix *const matrix = kept(allocate(1, scaled_matrix_bytes(SIZE)));
  matrix->n = SIZE;
  for (uint64_t trial = 0; trial < 50; trial++) {
    const double stiffness = 0.5 + ldexp((double)(wm_random(7, trial) >> 12), -53);
    for (uint64_t i = 0; i < SIZE; i++) {
      const bool is_end = i == 0 || i == SIZE - 1;
      matrix->rows[i] = (scaled_row){is_end ? stiffness : 2 * stiffness, i ? stiffness : 0};
    }
    const double_double shifts[SHIFTS] = {
        {stiffness, -0x1p-90}, {stiffness, 0x1p-90}, {-0x1p-90, 0}, {0x1p-90, 0}};
    uint64_t counts[SHIFTS];
    sturm_counts(matrix, shifts, true, counts);
    assert_int_equal(counts[0], SIZE / 3);
    assert_int_equal(counts[1], SIZE / 3 + 1);
    assert_int_equal(counts[2], 0);
    assert_int_equal(counts[3], 1);
  }
}

TEST(the_zero_matrix_is_counted_exactly_for_the_smallest_limits) {
  const matrix_row rows[] = {{0, 0}, {0, 0}, {0, 0}};
  wm_eigen_result result;
  solve(rows, 3, (wm_eigen_args){.select = WM_EIGEN_BY_VALUE, .low = -DBL_TRUE_MIN}, &result);
  assert_true(result.first == 0 && result.count == 3);
  solve(rows, 3, (wm_eigen_args){.select = WM_EIGEN_BY_VALUE, .high = DBL_TRUE_MIN}, &result);
  assert_true(result.first == 3 && result.count == 0);
}

RUN_TESTS(T(scan_matches_closed_forms), T(scan_keeps_outputs_before_an_infinity),
          T(the_scan_comparison_finds_the_worst_error_in_any_place),
          T(bounds_ignore_nan_unless_it_is_all_there_is), T(compact_matches_a_loop),
          T(segsum_matches_a_loop), T(sort_matches_qsort), T(sort_splits_crowded_groups_stably),
          T(warp_operations_match_hand_results), T(contacts_match_brute_force),
          T(neighbors_match_brute_force), T(lattice_distances_match_brute_force),
          T(eigenvalues_match_closed_forms_at_any_scale),
          T(a_range_of_values_is_open_below_and_closed_above),
          T(extended_counts_tell_apart_shifts_that_differ_in_the_ninetieth_bit),
          T(the_zero_matrix_is_counted_exactly_for_the_smallest_limits))
