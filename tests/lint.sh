#!/usr/bin/env bash
# Runs the formatter's check, the linters and the type checker. Needs tests/run.sh to have built.
set -euo pipefail
cd "$(dirname "$0")/.."

sources() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

sources '*.cpp' '*.h' | xargs -0 clang-format-22 --dry-run --Werror
sources '*.sh' '*.bash' '*.sbatch' .ci/run | xargs -0 shellcheck
sources '*.py' | xargs -0 /usr/bin/python3 -m flake8
/usr/bin/python3 -m mypy --config-file clients/python/mypy.ini \
  build/python/scevtrack/__init__.py clients/dashboard/schema_types.py
build/tools/bin/actionlint clients/ci/github.yml
(cd clients/dashboard && ../../build/tools/bin/biome ci --error-on-warnings --colors=off)
protoc -I proto --descriptor_set_out=build/schema.pb proto/scevtrack/v1/*.proto
/usr/bin/python3 clients/dashboard/schema_types.py build/schema.pb >build/schema.d.ts
tsc -p clients/dashboard
# The build compiles in batches, while clang-tidy needs a command for each file.
cmake -S . -B build/lint -G Ninja -DSCEVTRACK_TESTS=ON -DCMAKE_UNITY_BUILD=OFF >/dev/null
cmake --build build/lint --target messages-code stubs-code >/dev/null
sources '*.cpp' | xargs -0 -P "$(nproc)" -n 1 clang-tidy-22 -p build/lint --quiet
echo "Lint passed"
