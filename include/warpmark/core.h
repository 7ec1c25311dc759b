/* Types shared by the whole kernel library.
 *
 * Every call is asynchronous on the caller's stream, never prints, allocates or synchronises, and
 * can be captured in a CUDA graph. Pointers are device pointers, aligned to their element.
 * A CUDA error that is pending from the caller's own work is neither reported nor cleared.
 * The workspace size of a type or algorithm that a call lacks is zero. */
#ifndef WARPMARK_CORE_H
#define WARPMARK_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WM_VERSION "0.2.0"

/* The same type as cudaStream_t. */
typedef struct CUstream_st *wm_stream;

typedef enum {
  WM_OK,
  WM_ERROR_ARGUMENT,  /* a null pointer, or a type, range or algorithm that the call lacks */
  WM_ERROR_WORKSPACE, /* the workspace is too small */
  WM_ERROR_LIMIT,     /* more elements than the call's header allows */
  WM_ERROR_CUDA       /* one of this call's launches failed; cudaGetLastError() tells why */
} wm_status;

/* Bits of a status word: faults that only the device can see. Each call overwrites the word. */
enum {
  WM_FAULT_FULL = 1,       /* a list needs more than its capacity */
  WM_FAULT_NONFINITE = 2,  /* an entry is NaN or infinite */
  WM_FAULT_RANGE = 4,      /* a value is outside what the type or a hint allows */
  WM_FAULT_BOX = 8,        /* the periodic box is malformed or too small for the cutoff */
  WM_FAULT_UNRESOLVED = 16 /* two eigenvectors could not be told apart */
};

typedef enum { WM_CLASSIC, WM_TUNED } wm_algorithm;

/* New types are appended. A call refuses one that its header does not name. */
typedef enum {
  WM_U8,
  WM_U32,
  WM_U64,
  WM_F32,
  WM_F64,
  WM_FLOAT4,
  WM_I32,
  WM_I64,
  WM_I8,
  WM_I16,
  WM_F16,
  WM_BF16,
  WM_F8E4M3, /* the variant without infinities, as in CUDA's __nv_fp8_e4m3 */
  WM_F8E5M2
} wm_type;

/* Device memory for one function and algorithm. It is sized for a largest n, set up once, and then
 * serves one call at a time, of any smaller size. */
typedef struct {
  void *memory;
  size_t bytes;
} wm_workspace;

wm_status wm_workspace_init(wm_workspace workspace, wm_stream stream);

const char *wm_status_text(wm_status status);

static inline size_t wm_type_bytes(wm_type type) {
  switch (type) {
  case WM_U8:
  case WM_I8:
  case WM_F8E4M3:
  case WM_F8E5M2:
    return 1;
  case WM_I16:
  case WM_F16:
  case WM_BF16:
    return 2;
  case WM_U32:
  case WM_I32:
  case WM_F32:
    return 4;
  case WM_U64:
  case WM_I64:
  case WM_F64:
    return 8;
  case WM_FLOAT4:
    return 16;
  }
  return 0;
}

#ifdef __cplusplus
}
#endif
#endif
