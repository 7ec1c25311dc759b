#!/bin/sh
# Installs the oldest supported CUDA toolkit from conda-forge, unless it is there:  oldest-cuda.sh DIR
#
# The compiler, the runtime and CUB are those of 12.0. Of the other parts only the headers are needed,
# since their libraries are loaded by name, and each is the oldest release that could be had.
set -eu
toolkit=$1
if cmp -s "$0" "$toolkit/complete"; then exit 0; fi
if ! command -v micromamba >/dev/null; then
  echo "The oldest CUDA toolkit comes from conda-forge, and micromamba is not installed." >&2
  exit 1
fi

mkdir -p "$(dirname "$toolkit")"
toolkit=$(cd "$(dirname "$toolkit")" && pwd)/$(basename "$toolkit")
part=$toolkit-part
rm -rf "$toolkit" "$part"
micromamba create -qy -p "$toolkit" -c conda-forge cuda-version=12.0 cuda-nvcc-impl
for package in cuda-cupti-dev=12.1 cuda-profiler-api=12.1 cuda-nvtx-dev=12.4 libcublas-dev=12.0 libcusolver-dev=11.4; do
  micromamba create -qy -p "$part" -c conda-forge --no-deps "$package"
  cp -R "$part"/targets/*-linux/include "$toolkit"/targets/*-linux
  rm -rf "$part"
done
# Newer ones cannot read this toolkit's machine code.
micromamba create -qy -p "$part" -c conda-forge cuda-cuobjdump=12.4 cuda-nvdisasm=12.4
mv "$part" "$toolkit/disassembler"
# CUPTI's headers describe the arguments of a few calls that are new in 12.1, and that nothing here makes.
sed -i '/#include <generated_cuda_runtime_api_meta.h>/i\
typedef int cudaKernel_t, CUmulticastObjectProp, CUmulticastGranularity_flags, CUcoredumpSettings;' \
  "$toolkit"/targets/*-linux/include/cupti.h
# A copy, so that a toolkit is installed again when this script changes.
cp "$0" "$toolkit/complete"
