#!/usr/bin/env bash
# Installs, builds, and analyses the bitcode that Debian ships with PostgreSQL.
# All that it makes is under build/.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/setup.sh
[[ -f build/CMakeCache.txt ]] || cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release
cmake --build build --parallel "$(nproc)"

corpus=build/quickstart/late/postgres
[[ -d $corpus ]] || deploy/make-corpus.sh build/quickstart postgres

database=build/quickstart/runs.db
build/bin/scevtrack run "$corpus" --commit postgresql-15 --db "$database"
echo
build/bin/scevtrack report postgresql-15 --db "$database"
