#!/usr/bin/env bash
# Fuzzes the parsers, one target after another, and stops at the first finding. A later run goes on where this one ended.
# Usage: fuzz.sh BUILD SECONDS [REGEX]
set -euo pipefail
build=$1 seconds=$2 only=${3:-}

for seeds in tests/fuzz/seeds/*; do
  target=${seeds##*/}
  [[ $target =~ $only ]] || continue
  mkdir -p "$build/corpus/$target"
  # No file of this length needs much memory. Only macros may ask for more, up to their own limit.
  megabytes=$([[ $target == declarations ]] && echo 1024 || echo 64)
  echo "Fuzzing $target for $seconds seconds"
  TREADLE_FUZZ_TARGET=$target TREADLE_DEVICE=cpu UBSAN_OPTIONS=print_stacktrace=1 "$build/treadle_fuzz" \
    -max_total_time="$seconds" -max_len=2048 -timeout=60 -malloc_limit_mb="$megabytes" -rss_limit_mb=4096 \
    -dict="tests/fuzz/dictionaries/$target.dict" -artifact_prefix="$build/$target-" -verbosity=0 -print_final_stats=1 \
    "$build/corpus/$target" "$seeds"
done
