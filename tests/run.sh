#!/usr/bin/env bash
# Installs what the tests need, builds with warnings as errors, and runs them all.
#
#   run.sh [--inputs=FOLDER]...    also hold the IR in FOLDER against LLVM's own answers
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
build=$root/build

"$root/deploy/setup.sh" tests
generator=(-G Ninja)
[[ ! -f $build/CMakeCache.txt ]] || generator=()
cmake -S "$root" -B "$build" "${generator[@]}" -DCMAKE_BUILD_TYPE=Release -DSCEVTRACK_TESTS=ON \
  -DSCEVTRACK_WERROR=ON >/dev/null
cmake --build "$build" --parallel "$(nproc)"

ctest --test-dir "$build" --output-on-failure --parallel "$(nproc)" --no-tests=error
# Debian's own Python is the one that sees Debian's packages.
/usr/bin/python3 -m pytest -q --rootdir "$root" "$root/tests/e2e" --build="$build" "$@"
