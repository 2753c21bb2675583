#!/usr/bin/env bash
# Runs libFuzzer on each parser and on the engine. Needs tests/sanitize.sh to have built.
#
#   fuzz.sh [SECONDS [NAME...]]     CPU time for each (default: 600)
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
build=$root/build/sanitized
seconds=${1-600}
names=("${@:2}")
((${#names[@]} > 0)) || names=(Answers Archives CompileCommands Engine Import Tokens Waivers)

mkdir -p "$build/fuzzing"
cd "$build/fuzzing"
[[ -d Engine ]] || /usr/bin/python3 "$root/tests/fuzz/seeds.py" "$build"

status=0
for name in "${names[@]}"; do
  # At the soft limit the kernel sends SIGXCPU, which ends the fuzzer without a finding.
  (ulimit -S -t "$seconds" -c 0 && exec "$build/tests/fuzz/fuzz-$name" "$name" -max_len=8192 \
    -timeout=300 -rss_limit_mb=4096 -artifact_prefix="finding-$name-") 2>"$name.log" || true
  echo "$name: $(grep -a '^#[0-9]' "$name.log" | tail -1)"
  ! compgen -G "finding-$name-*" || status=1
done
exit $status
