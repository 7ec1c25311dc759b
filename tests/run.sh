#!/bin/sh
# Runs test programs side by side, each in a scratch folder, and adds up their results:
#   run.sh BUILD_DIR TEST_PROGRAM...
set -u
BUILD=$(cd "$1" && pwd)
SOURCE=$(cd "$(dirname "$0")/.." && pwd)
shift
PATH=$BUILD:$BUILD/deps/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
if [ -n "${WARPMARK_DATA:-}" ]; then WARPMARK_DATA=$(cd "$WARPMARK_DATA" && pwd) || exit 1; fi

# A GPU that is present but unusable must fail its tests, not skip them.
WARPMARK_TEST_GPU=yes
if warpmark check smoke -f scan -i reference -a n=1 --require-gpu 2>&1 | grep -q 'a GPU is required'; then
  WARPMARK_TEST_GPU=
fi
# Programs that share the cores must not spin while they wait.
export BUILD SOURCE PATH WARPMARK_TEST_GPU WARPMARK_DATA OMP_WAIT_POLICY=passive

# A program's log is printed as it ends, so that a run that is cut short still shows something.
run_one() {
  mkdir "$scratch/$1"
  start=$(date +%s)
  (cd "$scratch/$1" && "$BUILD/tests/$1" >"../$1.log" 2>&1; echo $? >"../$1.code")
  echo "$1 took $(($(date +%s) - start)) s." >>"$scratch/$1.log"
  flock "$scratch" grep -v '^\[ RUN  ' "$scratch/$1.log"
}
# Most programs run side by side. test_counters has calls that must end within seconds, and the
# tutorial compares times on the CPU.
need_of() {
  case $1 in
  */test_idle_card) echo idle-card ;;
  */test_counters | */test_tutorial) echo idle-machine ;;
  *) echo nothing ;;
  esac
}
# run_in_turn NEED PROGRAM...
run_in_turn() {
  need=$1
  shift
  for program; do
    [ "$(need_of "$program")" != "$need" ] || run_one "$(basename "$program")"
  done
}

# While the card is locked, the other programs run their tests up to the first that needs it.
exec 9>"$scratch/card"
flock 9
for program; do
  [ "$(need_of "$program")" != nothing ] ||
    (export WARPMARK_TEST_CARD_LOCK="$scratch/card" && run_one "$(basename "$program")") &
done
run_in_turn idle-card "$@"
flock -u 9
wait
run_in_turn idle-machine "$@"

passed=0 failed=0 skipped=0
for program; do
  log=$scratch/$(basename "$program").log
  ran=$(grep -c '^\[ RUN  ' "$log")
  ok=$(grep -c '^\[       OK \]' "$log")
  left=$(grep '^\[  SKIPPED \] [a-z][a-z0-9_]*$' "$log" | sort -u | wc -l)
  bad=$((ran - ok - left))
  if [ "$bad" = 0 ] && [ "$(cat "${log%.log}.code")" != 0 ]; then bad=1; fi
  passed=$((passed + ok)) failed=$((failed + bad)) skipped=$((skipped + left))
done
[ -n "$WARPMARK_TEST_GPU" ] || echo "No GPU code ran: the tests that need a GPU were skipped."
[ -n "${WARPMARK_DATA:-}" ] || echo "WARPMARK_DATA is not set: the tests on public data were skipped."
[ -z "$WARPMARK_TEST_GPU" ] || [ -n "${WARPMARK_TEST_LONG:-}" ] ||
  echo "WARPMARK_TEST_LONG is not set: the two longest GPU tests were skipped."
echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" = 0 ]
