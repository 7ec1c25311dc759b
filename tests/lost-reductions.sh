#!/bin/sh
# Checks that the oldest toolkit has lost no warp reduction in a library:
#   lost-reductions.sh TOOLKIT LIBRARY
set -eu
toolkit=$1 library=$2
here=$(dirname "$0")
PATH=$toolkit/disassembler/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$toolkit/bin/nvcc" -arch=sm_90 -cubin "$here/lost_reduction.cu" -o "$scratch/known.cubin"
if ! cuobjdump -sass "$scratch/known.cubin" | python3 "$here/lost_reductions.py" | grep -q '^1 of 2 '; then
  echo "lost_reductions.py does not find the mistake in lost_reduction.cu." >&2
  exit 1
fi
cuobjdump -sass "$library" >"$scratch/library.sass"
python3 "$here/lost_reductions.py" <"$scratch/library.sass"
