/* Input files: the public data, the traps with their known answers, and broken files. Each test of
 * an answer runs once on the CPU's implementations and once on the GPU's. */
#include <float.h>
#include <glob.h>

#include "suites/eigen/matrix.h"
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
#define BOTH(name) T(name##_on_the_cpu), T(name##_on_the_gpu)

static const void *dumped(const cJSON *item, const char *buffer, const char *header,
                          size_t *bytes) {
  assert_string_equal(json_text(item, "status"), "pass");
  return read_npy(TEXT("dump/%s/%s.npy", json_text(item, "id"), buffer), header, bytes);
}

ON_BOTH(molecules_give_their_published_pairs) {
  char *rest = read_file(data_file("molecules/expected.tsv"), NULL);
  size_t files = 0;
  for (strsep(&rest, "\n"); rest && *rest;) {
    char *line = strsep(&rest, "\n");
    const char *const name = strsep(&line, "\t"), *const atoms = strsep(&line, "\t"),
                      *const low = strsep(&line, "\t"), *const high = strsep(&line, "\t");
    if (!strstr(name, ".pdb") || (run == gpu && *low == '-'))
      continue;
    const outcome ran =
        run(TEXT("--input '%s' -a cutoff=0.9", data_file(TEXT("molecules/%s", name))));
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

#define CELL "CRYST1   25.000   25.000   25.000  90.00  90.00  90.00 P 1           1\n"
#define ATOM(x) "ATOM      1  O   HOH A   1    " x "   1.000   2.000  1.00  0.00\n"

/* The file as it is, then with a BOM and CRLF, with blank lines, with no final newline, and in
 * lower case. */
static void assert_same_when_resaved(const char *extension, const char *text, const char *facts) {
  static const char *const EDITS[] = {"cat", "sed -e '1s/^/\\xEF\\xBB\\xBF/' -e 's/$/\\r/'",
                                      "sed -e 'G' -e '1s/^/\\n/'", "head -c -1", "tr A-Z a-z"};
  write_file("clean", text);
  for (size_t i = 0; i < COUNT_OF(EDITS); i++) {
    assert_int_equal(shell("%s <clean >'my file.%s' && rm -rf dump", EDITS[i], extension).code, 0);
    assert_contains(
        kept(cJSON_PrintUnformatted(
            at(cpu(TEXT("--input 'my file.%s' --dump dump", extension)).json, "cases.0.facts"))),
        facts);
    assert_int_equal(shell(i ? "diff -r dump first" : "rm -rf first && mv dump first").code, 0);
  }
}

TEST(files_read_the_same_however_they_were_saved) {
  assert_same_when_resaved(
      "PDB", CELL ATOM("   0.500") ATOM("  24.500") ATOM("  12.000") "END\n" ATOM("   0.600"),
      "\"atoms\":3,\"tiles\":1,\"pairs\":1");
  assert_same_when_resaved("pdb", ATOM("   0.500") ATOM("  24.500") "END\n" CELL, "\"pairs\":1");
  assert_same_when_resaved("DAT", " 2\n1\t1.0D+00\t1.0-101\n2 3.0E+000 0.0\n", "\"eigenvalues\":2");
  assert_same_when_resaved("JSON", "{\"DT\": 1,\n\"Steps\": [[\n" CONTACT(1, 2, 0, 1) "]]}\n",
                           "\"found\":1");
}

TEST(broken_files_name_the_place_and_cause) {
  static const char *const FILES[][3] = {
      {"x.pdb", "REMARK\n", "x.pdb:1: the file has no ATOM"},
      {"x.pdb", ATOM("   0.500") ATOM("     nan"), "x.pdb:2: x in columns 31-38 is 'nan'"},
      {"x.pdb", "ATOM      1  O   HOH A   1       0.500   1.000   2.",
       "x.pdb:1: the line ends before column 54"},
      {"x.pdb", "CRYST1   25.000   25.000    0.000  90.00  90.00  90.00\n" ATOM("   0.500"),
       "x.pdb:1: these lengths"},
      {"x.pdb", "CRYST1   15.000   25.000   25.000  90.00  90.00  90.00\n" ATOM("   0.500"),
       "1.5 nm apart, less than twice the cutoff"},
      {"x.pdb", ATOM("   0.500") "ATOM\xC2\xA0     2", "x.pdb:2: column 5 has the byte 0xC2"},
      {"x.dat", "", "x.dat:1: expected the number of rows"},
      {"x.dat", "99999999999\n1 1 0\n", "x.dat:1: it claims 99999999999 rows"},
      {"x.dat", "3\n1 1.0 1.0\n2 1.0 0.0\n", "x.dat:3: the file ends after 2 of its 3 rows"},
      {"x.dat", "1\n1 1 0\n2 1 0\n", "x.dat:3: there are more"},
      {"x.dat", "2\n1 NaN 1\n2 1 0\n", "x.dat:2: 'NaN' is not a finite number"},
      {"x.dat", "2\n1 1\n2 1 0\n", "x.dat:2: expected three values"},
      {"x.json", "{\"dt\": 1, \"steps\": [[" CONTACT(1, 2, 0, 1), "x.json:1:"},
      {"x.json", "{\"dt\": 1, \"steps\": [[], [" CONTACT(1, 2, 0, 1) "," CONTACT(1, 2, 0, 2) "]]}",
       "x.json: steps[1][1]: a duplicate"},
      {"x.json", "{\"dt\": 1, \"steps\": [[" CONTACT(18446744073709551615, 2, 0, 1) "]]}",
       "steps[0][0]: a: a number of 2^53 or more"},
      {"x.json", "{\"dt\": 1, \"steps\": [[{\"a\": 1}]]}", "steps[0][0]: b: missing"},
      {"x.json", "{\"steps\": [[]]}", "dt: missing"},
      {"x.what", "", "choose one family"}};
  for (size_t i = 0; i < COUNT_OF(FILES); i++) {
    write_file(FILES[i][0], FILES[i][1]);
    assert_contains(on_cpu(2, "check --input %s", FILES[i][0]).printed, FILES[i][2]);
  }
  assert_contains(on_cpu(2, "check --input absent.pdb").printed, "absent.pdb: No such file");
}

TEST(f32_refuses_a_matrix_outside_its_range) {
  write_file("big.dat", "2\n1 1e300 1e300\n2 -1e300 0\n");
  assert_contains(on_cpu(2, "check --input big.dat -a type=f32").printed,
                  "outside the normal range of f32");
  assert_contains(on_cpu(2, "check --input big.dat -a n=5").printed, "the file decides it");
  const outcome both = cpu("--input big.dat");
  assert_true(count_cases(both, "f64", "pass") == 1 && count_cases(both, "f32", "skip") == 1);
}

RUN_TESTS(BOTH(molecules_give_their_published_pairs),
          BOTH(matrices_give_their_published_eigenvalues),
          BOTH(eigen_traps_give_their_known_values), BOTH(contact_traps_give_their_known_events),
          T(files_read_the_same_however_they_were_saved), T(broken_files_name_the_place_and_cause),
          T(f32_refuses_a_matrix_outside_its_range))
