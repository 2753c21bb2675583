#!/usr/bin/env bash
# Installs what the build needs, on Debian 12. Uses sudo unless it runs as root.
#
#   setup.sh [tests] [corpus] [package] [sanitizers]     also what those need
set -euo pipefail

packages=(
  cmake g++ make ninja-build pkg-config llvm-22-dev libtbb-dev libgrpc++-dev libprotobuf-dev
  protobuf-compiler protobuf-compiler-grpc libsqlite3-dev libsqlitecpp-dev libabsl-dev
  libarchive-dev libcli11-dev libfmt-dev libgmp-dev libmimalloc-dev libseccomp-dev
  libssl-dev libutfcpp-dev libzstd-dev libre2-dev libc-ares-dev zlib1g-dev valgrind
  libcpp-httplib-dev esbuild node-chart.js node-diff mypy-protobuf
)
# What Debian lacks comes from conda-forge, into build/tools.
tools=()
for extra in "$@"; do
  case $extra in
  tests)
    packages+=(
      libgtest-dev llvm-22 llvm-22-tools clang-22 clang-14 zstd python3-pytest python3-grpcio python3-protobuf
      llvm-16-dev git clang-format-22 clang-tidy-22 flake8 mypy shellcheck
      chromium chromium-driver fonts-liberation python3-selenium python3-yaml
      node-typescript cmark-gfm curl openssl
    )
    tools+=(actionlint=1 biome=2.4 grpcurl=1 python=3.11 types-protobuf=5)
    ;;
  corpus) packages+=(dpkg-dev llvm-22 clang-22 flang-22) ;;
  package) packages+=(dpkg-dev file) ;;
  sanitizers) packages+=(libclang-rt-22-dev) ;;
  *)
    echo "usage: setup.sh [tests] [corpus] [package] [sanitizers]" >&2
    exit 2
    ;;
  esac
done

prefix=$(realpath "$(dirname "$0")/..")/build/tools
if ((${#tools[@]} > 0)) && [[ $(cat "$prefix/installed" 2>/dev/null) != "${tools[*]}" ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "The tests need micromamba, to install ${tools[*]} from conda-forge" >&2
    exit 1
  fi
  echo "Installing ${tools[*]}"
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "${tools[@]}" >/dev/null
  echo "${tools[*]}" >"$prefix/installed"
fi

missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
    missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
((EUID == 0)) || apt=(sudo "${apt[@]}")
echo "Installing ${missing[*]}"
"${apt[@]}" update
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
