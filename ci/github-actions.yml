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

jobs:
  build:
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
      # ci/runners.json is what `gauntlet doctor --format json` prints on a GPU runner.
      - run: gauntlet build "$MATRIX" --inventory ci/runners.json
      - uses: actions/upload-artifact@v4
        with:
          name: workers
          path: .gauntlet-cache/workers
          include-hidden-files: true

  test:
    needs: build
    runs-on: [self-hosted, linux]  # add the label of your GPU runners
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: workers
          path: .gauntlet-cache/workers
      # This also writes the step summary and the annotations.
      - run: gauntlet run "$MATRIX" --shard ${{ matrix.shard }}/2 --max-time 50m
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results-${{ matrix.shard }}
          path: results

  table:
    needs: test
    if: always()
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
      - run: gauntlet report results-* --format markdown >> "$GITHUB_STEP_SUMMARY"
