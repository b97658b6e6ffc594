# shellcheck shell=bash

# Runs a command and prints its wall time. If it fails, shows its output and fails too.
seconds() {
  local output start status=0
  output=$(mktemp)
  start=$EPOCHREALTIME
  "$@" >"$output" 2>&1 </dev/null || status=$?
  awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { printf "%.3f\n", end - start }'
  if ((status != 0)); then
    echo "failed with $status: $*" >&2
    tail -n 30 "$output" >&2
  fi
  rm "$output"
  return "$status"
}

median() { printf '%s\n' "$@" | sort -g | sed -n "$((($# + 1) / 2))p"; }

# compare WORK PEER THEIR_SECONDS OUR_SECONDS
compare() {
  awk -v work="$1" -v peer="$2" -v theirs="$3" -v ours="$4" \
    'BEGIN { printf "%s: %s %.3f s, Gauntlet %.3f s, %.1fx\n", work, peer, theirs, ours, theirs / ours }'
}
