# shellcheck shell=bash disable=SC2154,SC2164 # scripts/bench sets the variables, and -e
# The benchmarks of suites that have `tests`.

suite() {
  local script=$PWD/benchmarks/pytest_suite.py
  cd "$caller"
  cd "${1:?name the folder in which pytest is to run}"
  unset PYTHONDONTWRITEBYTECODE # so that no runner compiles the suite again each time
  use_first_gpu suite >/dev/null || export CUDA_VISIBLE_DEVICES=
  python3 "$script" "$gauntlet" "$scratch" "${@:2}"
}

gtest() {
  use_first_gpu gtest || return 0
  local ours=() theirs
  nvcc -O2 -arch=native benchmarks/small_gpu_tests.cu -lgtest -lgtest_main -o "$scratch/tests"
  cd "$scratch"
  export GAUNTLET_CACHE_DIR=$scratch/cache
  echo '{matrix: {devices: 1}, tests: gtest, run: ./tests}' >gtest.yaml
  for _ in {1..6}; do ours+=("$(seconds "$gauntlet" run gtest.yaml)"); done
  echo "Gauntlet's runs: ${ours[*]}"
  PLANTED_FAULT=250 "$gauntlet" run gtest.yaml | grep -E '^\[|250' || true
  seq 0 499 | sed 's|.*|add_test(test& ./tests --gtest_filter=*/&)|' >CTestTestfile.cmake
  theirs=$(seconds ctest -j16)
  compare "500 GPU tests" "ctest -j16" "$theirs" "$(median "${ours[@]:1}")"
  compare "the first run" "ctest -j16" "$theirs" "${ours[0]}"
}

trivial() {
  local file ours=() theirs=()
  cd "$scratch"
  export GAUNTLET_CACHE_DIR=$scratch/cache
  for file in {1..200}; do
    printf 'import pytest\n@pytest.mark.parametrize("n", range(1000))\ndef test_nothing(n): pass\n' >"test_$file.py"
  done
  echo '{matrix: {devices: 0}, tests: pytest, workers: 1, run: python3 -m pytest -q}' >trivial.yaml
  for _ in 1 2 3; do
    theirs+=("$(seconds python3 -m pytest -q)")
    ours+=("$(seconds "$gauntlet" run trivial.yaml)")
  done
  compare "200,000 tests in one process" pytest "$(median "${theirs[@]}")" "$(median "${ours[@]}")"
  awk -v theirs="$(median "${theirs[@]}")" -v ours="$(median "${ours[@]}")" \
    'BEGIN { printf "%+.3f ms for each test\n", (ours - theirs) / 200 }'
}

sleeps() {
  cd "$scratch"
  export GAUNTLET_CACHE_DIR=$scratch/cache
  cat >test_sleeps.py <<'PYTHON'
import random, time, pytest
random.seed(1)
times = [min(8, random.expovariate(2)) for _ in range(500)]
@pytest.mark.parametrize("n", range(len(times)))
def test_sleep(n): time.sleep(times[n])
PYTHON
  echo 'nodes: [{name: node, count: 4, cpus: 2, gpus: {count: 1, arch: sm_90}}]' >nodes.yaml
  echo '{matrix: {devices: 1}, tests: pytest, run: python3 -m pytest -q}' >sleeps.yaml
  local run bound
  bound=$(python3 -c 'from test_sleeps import times; print(sum(times) / 8)')
  for run in "the first run" "with durations"; do
    seconds mpirun --oversubscribe -np 4 "$gauntlet" run sleeps.yaml --inventory nodes.yaml |
      awk -v run="$run" -v bound="$bound" '{ printf "%s: %.1f s, %+.1f%% on the bound of %.1f s\n", run, $1, 100 * ($1 / bound - 1), bound }'
  done
}
