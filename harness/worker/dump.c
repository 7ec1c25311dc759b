#include "harness/worker/dump.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "harness/files.h"

/* Every host that CUDA supports is little-endian. */
static const char *const DTYPES[] = {[WM_U8] = "'|u1'",  [WM_U32] = "'<u4'", [WM_U64] = "'<u8'",
                                     [WM_F32] = "'<f4'", [WM_F64] = "'<f8'", [WM_FLOAT4] = "'<f4'"};

static void write_header(FILE *out, const wm_buffer *buffer, uint64_t rows) {
  enum { PREAMBLE = 10, ALIGNMENT = 64 };
  const uint64_t columns = max_u64(buffer->columns, 1) * (buffer->type == WM_FLOAT4 ? 4 : 1);
  char *const shape = buffer->fields || columns == 1
                          ? format("(%" PRIu64 ",)", rows)
                          : format("(%" PRIu64 ", %" PRIu64 ")", rows, columns);
  char *const header = format("{'descr': %s, 'fortran_order': False, 'shape': %s, }",
                              buffer->fields ? buffer->fields : DTYPES[buffer->type], shape);
  const int length =
      (int)(ceil_div(PREAMBLE + strlen(header) + 1, ALIGNMENT) * ALIGNMENT - PREAMBLE);
  fprintf(out, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, length & 0xFF, length >> 8, length - 1, header);
  free(header);
  free(shape);
}

bool dump_buffer(const char *folder, const wm_buffer *buffer, const void *data, uint64_t rows,
                 wm_error *error) {
  char *const path = format("%s/%s.npy", folder, buffer->name);
  output_file file;
  bool ok = make_folders(folder, error) && output_open(&file, path, error);
  if (ok) {
    write_header(file.stream, buffer, rows);
    fwrite(data, wm_row_bytes(buffer), rows, file.stream);
    ok = output_commit(&file, error);
  }
  free(path);
  return ok;
}
