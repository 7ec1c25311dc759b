#!/bin/sh
# Runs our kernels under each of compute-sanitizer's tools:  sanitize.sh PROGRAM SANITIZER [OPTIONS]
# One at a time, since processes that share a card wait for its time slices at every synchronisation.
set -u
program=$1 sanitizer=$2
shift 2
code=0
for tool in memcheck synccheck initcheck racecheck; do
  echo "== $tool"
  "$sanitizer" --tool "$tool" --target-processes all --error-exitcode 1 \
    "$program" check "$(dirname "$0")/sanitize.json" -i classic,tuned --require-gpu "$@" || code=1
done
exit $code
