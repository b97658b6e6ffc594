# Copy to .github/workflows/. It builds on a runner without a GPU, and tests on your own GPU runners.
# Both need `gauntlet` on PATH.
name: GPU matrix
on:
  pull_request:
  schedule:
    - cron: '17 2 * * *'

permissions:
  contents: read

env:
  MATRIX: ${{ github.event_name == 'schedule' && 'ci/nightly.yaml' || 'ci/pull-request.yaml' }}
  GAUNTLET_CACHE_DIR: ${{ github.workspace }}/.gauntlet-cache
  SHARDS: 2  # keep the list of shards below in step
  # A self-hosted runner keeps files from earlier jobs, so each attempt has a folder of its own.
  RESULTS: gauntlet-${{ github.run_id }}-${{ github.run_attempt }}

jobs:
  build:
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
      # ci/runners.json is what `gauntlet doctor --format json` prints on a GPU runner.
      - name: Build the workers
        run: |
          gauntlet build "$MATRIX" --inventory ci/runners.json
          # A matrix without kernels has no workers, and an artifact needs at least one file.
          mkdir -p "$GAUNTLET_CACHE_DIR/workers"
          gauntlet --version > "$GAUNTLET_CACHE_DIR/workers/built-by.txt"
      - uses: actions/upload-artifact@v4
        with:
          name: workers
          path: ${{ env.GAUNTLET_CACHE_DIR }}/workers
          include-hidden-files: true
          if-no-files-found: error
          overwrite: true

  test:
    needs: build
    runs-on: [self-hosted, linux]  # add the label of your GPU runners
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: workers
          path: ${{ env.GAUNTLET_CACHE_DIR }}/workers
      # This also writes the step summary and the annotations.
      - name: Run one shard
        run: |
          gauntlet run "$MATRIX" --shard "$SHARD/$SHARDS" --max-time 50m --out "$RUNNER_TEMP/$RESULTS/shard-$SHARD"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results-${{ matrix.shard }}
          path: ${{ runner.temp }}/${{ env.RESULTS }}
          if-no-files-found: error
          overwrite: true

  # This job passes only if every shard ran and passed, so it can be the one required check.
  table:
    needs: test
    if: always()
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          path: ${{ runner.temp }}/${{ env.RESULTS }}-table
          merge-multiple: true
      - name: Write the table
        env:
          TEST_RESULT: ${{ needs.test.result }}
        run: |
          code=0
          complain() { echo "**$1**" >> "$GITHUB_STEP_SUMMARY"; echo "::error::$1"; code=1; }
          [[ $TEST_RESULT == success ]] || complain "Not every shard passed: $TEST_RESULT."
          folders=()
          for shard in $(seq "$SHARDS"); do
            folder=$RUNNER_TEMP/$RESULTS-table/shard-$shard
            if [[ -s $folder/journal.jsonl ]]; then folders+=("$folder"); else complain "Shard $shard has no results."; fi
          done
          if ((${#folders[@]} > 0)); then gauntlet report "${folders[@]}" --format markdown >> "$GITHUB_STEP_SUMMARY"; fi
          exit "$code"
