#!/usr/bin/env bash
# Installs what the build needs, and makes the Debian package.
#
#   package.sh [FOLDER]     where to put it (default: build)
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
build=$root/build
folder=$(realpath -m "${1-$build}")

"$root/deploy/setup.sh" package
[[ -f $build/CMakeCache.txt ]] || cmake -S "$root" -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Release
cmake --build "$build" --parallel "$(nproc)"
cpack --config "$build/CPackConfig.cmake" -B "$folder"
rm -r "$folder/_CPack_Packages"
