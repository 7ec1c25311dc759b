#!/bin/sh
# Runs our kernels under each of compute-sanitizer's tools:  sanitize.sh PROGRAM SANITIZER [OPTIONS]
set -u
program=$1 sanitizer=$2
shift 2
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
tools='memcheck racecheck initcheck synccheck'
for tool in $tools; do
  (OMP_WAIT_POLICY=passive "$sanitizer" --tool "$tool" --target-processes all --error-exitcode 1 \
    "$program" check "$(dirname "$0")/sanitize.json" -i classic,tuned --require-gpu "$@" >"$logs/$tool" 2>&1 &&
    grep -Eq 'SUMMARY: 0 (errors|hazards)' "$logs/$tool" && touch "$logs/$tool.clean") &
done
wait
code=0
for tool in $tools; do
  if [ -e "$logs/$tool.clean" ]; then
    echo "$tool: clean. $(grep '^Cases:' "$logs/$tool")"
  else
    cat "$logs/$tool"
    echo "$tool: FAILED"
    code=1
  fi
done
exit $code
