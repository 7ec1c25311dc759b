/* Input files: the public data, and traps and arrays with known answers. Each test of
 * an answer runs once on the CPU's implementations and once on the GPU's. */
#include <float.h>
#include <glob.h>

#include "readers/matrix.h"
#include "support/text.h"
#include "tests/common.h"

typedef outcome runner(const char *arguments);

static outcome cpu(const char *arguments) {
  return on_cpu(0, "check -i reference %s -o result.json", arguments);
}
static outcome gpu(const char *arguments) {
  return on_gpu(0, "check -i classic,tuned %s --require-gpu -o result.json", arguments);
}

#define ON_BOTH(name)                                                                              \
  static void name(runner *run);                                                                   \
  TEST(name##_on_the_cpu) { name(cpu); }                                                           \
  TEST(name##_on_the_gpu) { name(gpu); }                                                           \
  static void name(runner *run)

static const void *dumped(const cJSON *item, const char *buffer, const char *header,
                          size_t *bytes) {
  assert_string_equal(json_text(item, "status"), "pass");
  return read_npy(TEXT("dump/%s/%s.npy", json_text(item, "id"), buffer), header, bytes);
}

/* Files with no published count are tried at `other_cutoff`, or left out if that is zero. */
static void assert_published_pairs(runner *run, const char *options, double other_cutoff) {
  char *rest = read_file(data_file("molecules/expected.tsv"), NULL);
  size_t files = 0;
  for (strsep(&rest, "\n"); rest && *rest;) {
    char *line = strsep(&rest, "\n");
    const char *const name = strsep(&line, "\t"), *const atoms = strsep(&line, "\t"),
                      *const low = strsep(&line, "\t"), *const high = strsep(&line, "\t");
    const char *const path = data_file(TEXT("molecules/%s", name));
    if (strcmp(atoms, "refuse") == 0) {
      assert_contains(on_cpu(2, "check --input '%s'", path).printed, TEXT("%s:", name));
      continue;
    }
    const double cutoff = *low == '-' ? other_cutoff : 0.9;
    if (cutoff == 0)
      continue;
    const outcome ran = run(TEXT("--input '%s' %s -a cutoff=%g", path, options, cutoff));
    FOR_EACH_CASE (item, ran) {
      assert_near(number_at(item, "facts.atoms"), strtod(atoms, NULL), 0);
      if (*low != '-')
        assert_in_range((uint64_t)number_at(item, "facts.pairs"), strtoull(low, NULL, 10),
                        strtoull(high, NULL, 10));
    }
    files++;
  }
  assert_true(files >= 2);
}

ON_BOTH(molecules_give_their_published_pairs) {
  assert_published_pairs(run, "", run == gpu ? 0 : 0.4);
}

ON_BOTH(molecules_give_the_same_pairs_as_lists) { assert_published_pairs(run, "-f pairs", 0.9); }

ON_BOTH(matrices_give_their_published_eigenvalues) {
  glob_t found;
  if (run == gpu)
    need_gpu();
  assert_int_equal(glob(data_file("tridiagonal/*.dat"), 0, NULL, &found), 0);
  for (size_t file = 0; file < found.gl_pathc; file++) {
    const char *const path = found.gl_pathv[file];
    wm_error error;
    uint64_t n = 0;
    const matrix_row *const rows = kept(read_matrix(path, &n, &error));
#ifdef __SANITIZE_ADDRESS__
    if (n > 1000) /* minutes of the same code, which the plain build runs */
      continue;
#endif
    double norm = 0;
    for (uint64_t i = 0; i < n; i++)
      norm = fmax(norm,
                  fabs(rows[i].diagonal) + fabs(rows[i].right) + (i ? fabs(rows[i - 1].right) : 0));
    const outcome ran =
        run(TEXT("--input '%s' --dump dump %s", path, run == cpu && n > 1000 ? "-a type=f64" : ""));
    FOR_EACH_CASE (item, ran) {
      const bool single = strcmp(text_at(item, "params.type"), "f32") == 0;
      size_t bytes = 0;
      const void *const values = dumped(item, "eigenvalues", TEXT("(%ju,)", (uintmax_t)n), &bytes);
      char *rest = NULL;
      strtok_r(read_file(TEXT("%.*s.eig", (int)strlen(path) - 4, path), NULL), " \r\n", &rest);
      for (uint64_t i = 0; i < n; i++) {
        double expected = 0;
        assert_true(parse_real(strtok_r(NULL, " \r\n", &rest), &expected));
        /* Rounding the matrix to f32 adds half an eps to the bound's nine. */
        assert_near(single ? (double)((const float *)values)[i] : ((const double *)values)[i],
                    expected, (single ? 9.5 * (double)FLT_EPSILON : 2e-13) * norm);
      }
    }
  }
  globfree(&found);
}

TEST(the_public_matrix_market_file_gives_its_closed_form) {
  const outcome ran =
      cpu(TEXT("--input '%s' -a type=f64 --dump dump", data_file("tridiagonal/tinyL.mtx")));
  size_t bytes = 0;
  const double *const values = dumped(at(ran.json, "cases.0"), "eigenvalues", "(4,)", &bytes);
  for (int k = 0; k < 4; k++)
    assert_near(values[k], 2 - 2 * cos((k + 1) * M_PI / 5), 1e-14);
}

ON_BOTH(eigen_traps_give_their_known_values) {
  static const struct {
    const char *file;
    size_t n;
    double values[3];
  } TRAPS[] = {{"3\n1 0 0\n2 -1 0\n3 1 0\n", 3, {-1, 0, 1}},
               {"2\n1 -0.0 1\n2 0 0\n", 2, {-1, 1}},
               {"3\n1 0 2e19\n2 0 2e19\n3 0 0\n", 3, {-2e19 * M_SQRT2, 0, 2e19 * M_SQRT2}}};
  for (size_t trap = 0; trap < COUNT_OF(TRAPS); trap++) {
    write_file("trap.dat", TRAPS[trap].file);
    const outcome ran = run("--input trap.dat -a type=f32 -a precision=1e-20 --dump dump");
    FOR_EACH_CASE (item, ran) {
      size_t bytes = 0;
      const float *const values = dumped(item, "eigenvalues", "'<f4'", &bytes);
      assert_int_equal(bytes, TRAPS[trap].n * sizeof(float));
      for (size_t i = 0; i < TRAPS[trap].n; i++)
        assert_near(values[i], TRAPS[trap].values[i],
                    -14 * (double)FLT_EPSILON * TRAPS[trap].values[0]);
    }
  }
}

#define CONTACT(a, b, shape, force)                                                                \
  "{\"a\": " #a ", \"b\": " #b ", \"shape\": " #shape ", \"force\": " #force ", \"threshold\": "   \
  "0.5}"

static void assert_contacts(runner *run, const char *steps, const char *counts, size_t total_count,
                            const float *totals) {
  write_file("steps.json", TEXT("{\"dt\": 1, \"steps\": [%s]}", steps));
  const outcome ran = run("--input steps.json --dump dump");
  FOR_EACH_CASE (item, ran) {
    assert_string_equal(kept(cJSON_PrintUnformatted(at(item, "facts"))), counts);
    size_t bytes = 0;
    const char *const exceeded = dumped(item, "exceeded", "('total', '<f4')", &bytes);
    assert_int_equal(bytes, 40 * total_count);
    for (size_t i = 0; i < total_count; i++)
      assert_memory_equal(exceeded + 40 * i + 32, &totals[i], sizeof(float));
  }
}

ON_BOTH(contact_traps_give_their_known_events) {
  assert_contacts(run, "[" CONTACT(1, 2, 0, 16777216) "," CONTACT(1, 3, 0, 1) "]",
                  "{\"lost\":0,\"found\":2,\"persisting\":0}", 2, (float[]){0x1p24F, 1});
  assert_contacts(run,
                  "[" CONTACT(1, 2, 0, 1) "," CONTACT(1, 3, 0, "Inf") "," CONTACT(
                      1, 4, 0, 1) "," CONTACT(1, 5, 0, 1) "]",
                  "{\"lost\":0,\"found\":4,\"persisting\":0}", 4, (float[]){1, INFINITY, 1, 1});
  assert_contacts(run,
                  "[" CONTACT(1, 2, 7, 1) "," CONTACT(1, 2, 3, 2) "],[" CONTACT(
                      1, 2, 7, 1) "," CONTACT(1, 2, 3, 2) "]",
                  "{\"lost\":0,\"found\":0,\"persisting\":2}", 2, (float[]){3, 3});
  /* Links 1, 2 and 1 of body 5. */
  assert_contacts(run,
                  "[" CONTACT(4294967301, 9, 0, 1) "," CONTACT("8589934597", 9, 1, 2) "," CONTACT(
                      4294967301, 9, 2, 4) "]",
                  "{\"lost\":0,\"found\":3,\"persisting\":0}", 3, (float[]){5, 5, 2});
  const char *many = CONTACT(0, 4294967295, 0, 1);
  for (int i = 1; i < 129; i++)
    many = TEXT("%s,{\"a\": %d, \"b\": 0, \"shape\": 0, \"force\": 1, \"threshold\": 0}", many, i);
  assert_contacts(run, TEXT("[%s],[]", many), "{\"lost\":129,\"found\":0,\"persisting\":0}", 0,
                  NULL);
}

ON_BOTH(arrays_give_their_known_answers) {
  write_npy("a b.NPY", "<u4", "(4,)", (uint32_t[]){3, 1, 0xF0000000, 1}, 16);
  write_npy("values.npy", "<f4", "(4,)", (float[]){0.5F, 1, 2, 4}, 16);
  write_npy("keys.npy", "<u4", "(4,)", (uint32_t[]){7, 7, 9, 7}, 16);
  write_npy("wide.npy", "<u8", "(3,)", (uint64_t[]){1ULL << 40, 5, 1ULL << 33}, 24);
  write_npy("mask.npy", "|b1", "(4,)", (uint8_t[]){0, 0, 1, 0}, 4);
  write_npy("xyz.npy", "<f4", "(2, 3)", (float[]){1, 5, -3, 4, 2, 6}, 24);
  const struct {
    const char *arguments, *id, *buffer;
    const void *want;
    size_t bytes;
  } cases[] = {{"-f scan --input 'a b.NPY'", "type=u32,input=a b.NPY,n=4", "out",
                (uint32_t[]){0, 3, 4, 0xF0000004}, 16},
               {"-f scan --input in=values.npy -a mode=inclusive -a inplace=yes", "type=f32", "out",
                (float[]){0.5F, 1.5F, 3.5F, 7.5F}, 16},
               {"-f scan --input xyz.npy -a mode=inclusive", "type=float4", "out",
                (float[]){1, 5, -3, 0, 5, 7, 3, 0}, 32},
               {"-f bounds --input xyz.npy", "n=2", "box", (float[]){1, 2, -3, 0, 4, 5, 6, 0}, 32},
               {"-f compact --input 'a b.NPY'", "keep=0.5", "out", (uint32_t[]){3, 1, 1}, 12},
               {"-f compact --input flags=mask.npy --input 'in=a b.NPY'", "keep=0.25,by=flags",
                "out", (uint32_t[]){0xF0000000}, 4},
               {"-f segsum --input values.npy --input keys.npy", "input=keys.npy+values.npy",
                "run_sums", (float[]){1.5F, 2, 4}, 12},
               {"-f sort --input wide.npy", "type=u64", "sorted_values", (uint32_t[]){1, 2, 0}, 12},
               {"-f sort --input 'KEYS=a b.NPY' --input values=keys.npy", "type=u32",
                "sorted_values", (uint32_t[]){7, 7, 7, 9}, 16}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const outcome ran = run(TEXT("%s --dump dump", cases[i].arguments));
    FOR_EACH_CASE (item, ran) {
      size_t bytes = 0;
      assert_contains(json_text(item, "id"), cases[i].id);
      const void *const got = dumped(item, cases[i].buffer, "descr", &bytes);
      assert_int_equal(bytes, cases[i].bytes);
      assert_memory_equal(got, cases[i].want, bytes);
    }
  }
}

TEST(the_digest_covers_every_file) {
  const char *digests[3];
  for (uint32_t i = 0; i < 3; i++) {
    write_npy("keys.npy", "<u4", "(1,)", (uint32_t[]){i == 1}, 4);
    write_npy("values.npy", "<u4", "(1,)", (uint32_t[]){i == 2}, 4);
    const outcome ran = cpu("-f sort --input keys.npy --input values.npy");
    assert_string_equal(text_at(ran.json, "run.input.name"), "keys.npy+values.npy");
    digests[i] = text_at(ran.json, "run.input.digest");
  }
  for (int i = 0; i < 3; i++)
    assert_string_not_equal(digests[i], digests[(i + 1) % 3]);
}

ON_BOTH(a_spatial_order_keeps_the_pairs_in_fewer_tiles) {
  phrases rows = {.separator = ""};
  add_phrase(&rows, "4000\nLattice=\"80 0 0 0 80 0 0 0 80\"\n");
  for (uint64_t i = 0; i < 4000; i++)
    add_phrase(&rows, "Ar %.3f %.3f %.3f\n", 80 * wm_random_unit(1, i), 80 * wm_random_unit(2, i),
               80 * wm_random_unit(3, i));
  write_file("gas.xyz", kept(end_phrases(&rows, "")));
  const outcome ran = run("--input gas.xyz -a type=f64 -a order=given,spatial");
  const cJSON *const given = case_with(ran, "f64,input"), *const spatial =
                                                              case_with(ran, "spatial");
  assert_near(number_at(given, "facts.tiles"), 125 * 126 / 2.0, 0);
  assert_true(number_at(spatial, "facts.tiles") < 0.5 * number_at(given, "facts.tiles"));
  assert_near(number_at(spatial, "facts.pairs"), number_at(given, "facts.pairs"), 0);
}

TEST(f32_refuses_a_matrix_outside_its_range) {
  write_file("big.dat", "2\n1 1e300 1e300\n2 -1e300 0\n");
  assert_contains(on_cpu(2, "check --input big.dat -a type=f32").printed,
                  "outside the normal range of f32");
  assert_contains(on_cpu(2, "check --input big.dat -a n=5").printed, "the file decides it");
  const outcome both = cpu("--input big.dat");
  assert_true(count_cases(both, "f64", "pass") == 1 && count_cases(both, "f32", "skip") == 1);
}

#define ANSWERS(on)                                                                                \
  T(molecules_give_their_published_pairs_##on), T(molecules_give_the_same_pairs_as_lists_##on),    \
      T(matrices_give_their_published_eigenvalues_##on),                                           \
      T(eigen_traps_give_their_known_values_##on), T(contact_traps_give_their_known_events_##on),  \
      T(arrays_give_their_known_answers_##on),                                                     \
      T(a_spatial_order_keeps_the_pairs_in_fewer_tiles_##on)

RUN_TESTS(ANSWERS(on_the_cpu), T(the_public_matrix_market_file_gives_its_closed_form),
          T(the_digest_covers_every_file), T(f32_refuses_a_matrix_outside_its_range),
          ANSWERS(on_the_gpu))
