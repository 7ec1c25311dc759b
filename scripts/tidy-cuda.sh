#!/bin/sh
# Runs clang-tidy on a CUDA file:  tidy-cuda.sh CLANG_TIDY FILE BUILD_DIR CUDA_INCLUDE_DIR...
# Clang's CUDA wrapper includes headers that newer toolkits have dropped, so empty ones stand in.
set -eu
tidy=$1 file=$2 build=$3 toolkit=$(dirname "$4")
mkdir -p "$build/lint/missing"
touch "$build/lint/missing/texture_fetch_functions.h" "$build/lint/missing/curand_mtgp32_kernel.h"
# It also declares these loads and this store for the device pass alone.
printf 'template <typename T> __device__ T %s(const T *);\n' __ldcs __ldcg >"$build/lint/missing/loads.$$.h"
echo 'template <typename T> __device__ void __stcs(T *, T);' >>"$build/lint/missing/loads.$$.h"
"$tidy" --quiet "$file" -- -x cuda -std=c++17 --cuda-host-only --cuda-path="$toolkit" --cuda-gpu-arch=sm_90 \
  -nocudalib -Wno-unknown-cuda-version -DWM_CUDA=1 -D__CLANG_CUDA_TEXTURE_INTRINSICS_H__ -I. -Iinclude \
  -isystem "$build/deps/include" -isystem "$4" -isystem "$4/cccl" -idirafter "$build/lint/missing" \
  -include "$build/lint/missing/loads.$$.h"
