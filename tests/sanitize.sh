#!/usr/bin/env bash
# Builds with AddressSanitizer and UndefinedBehaviorSanitizer in build/sanitized, and runs the tests there.
# Arguments go to pytest.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
build=$root/build/sanitized

"$root/deploy/setup.sh" tests sanitizers
cmake -S "$root" -B "$build" -G Ninja -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
  -DSCEVTRACK_TESTS=ON -DSCEVTRACK_SANITIZE=ON >/dev/null
cmake --build "$build" --parallel "$(nproc)"

# A worker's standard error goes nowhere, so reports go to files.
reports=$build/reports
rm -rf "$reports" && mkdir "$reports"
export ASAN_OPTIONS=log_path=$reports/address:hard_rss_limit_mb=6000
export UBSAN_OPTIONS=log_path=$reports/undefined:print_stacktrace=1
status=0
ctest --test-dir "$build" --output-on-failure --parallel "$(nproc)" --no-tests=error || status=1
/usr/bin/python3 -m pytest -q --rootdir "$root" "$root/tests/e2e" --build="$build" -m "not unsanitized" "$@" || status=1
! grep -r . "$reports" || status=1
exit $status
