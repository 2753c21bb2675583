#!/usr/bin/env bash
# Installs, builds, and analyses the bitcode that Debian ships with PostgreSQL, with both engines.
# All that it makes is under build/.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/setup.sh
[[ -f build/CMakeCache.txt ]] || cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release
cmake --build build --parallel "$(nproc)"

corpus=build/quickstart/late/postgres
[[ -d $corpus ]] || deploy/make-corpus.sh build/quickstart postgres

database=build/quickstart/runs.db
scevtrack() { build/bin/scevtrack "$@" --db "$database"; }
for engine in llvm native; do
  scevtrack run "$corpus" --commit postgresql-15 --engine "$engine"
done
echo
scevtrack report postgresql-15@native
echo
scevtrack compare postgresql-15@llvm postgresql-15@native --only exact_gained --limit 3 \
  --max-values 0 --fail-on never
