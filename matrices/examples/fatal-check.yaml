# Stands in for a compiler that aborts on a failed check, with other numbers each time. It fails on purpose.
#   gauntlet run matrices/examples/fatal-check.yaml
matrix:
  batch: [32, 64, 96, 128]
  steps: [10, 50, 100]
  precision: [single, double]
run: |
  ulimit -c 0
  mkdir "$GAUNTLET_CELL_DIR/dump"
  echo "module for batch $MATRIX_BATCH" > "$GAUNTLET_CELL_DIR/dump/module.txt"
  if ((MATRIX_BATCH >= 96 && MATRIX_STEPS >= 50)); then
    cost=$RANDOM.$RANDOM
    echo "F$(date '+%m%d %T.%6N') $$ cost_model.cc:358] Check failed: a <= b ($cost vs. $cost)"
    kill -ABRT $$
  fi
