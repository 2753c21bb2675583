#!/usr/bin/env bash
# One step of CI: runs this commit, compares it with its merge base, and exits as `compare` does.
#
#   scevtrack-gate [--fail-on VERDICTS] [--waivers FILE] [--folder DIR] TARGET BUILD PATH... [OPTION...]
#
# TARGET  the branch that this commit is for, such as origin/main; on that branch itself, the base
#         is the commit before
# BUILD   a shell command that builds the corpus, or the engine's LLVM
# FILE    by default .scevtrack-waivers, if there is one
# DIR     by default .scevtrack. Keep DIR/baselines between jobs: without the base's run there, the
#         base is checked out and built first. DIR/report gets report.html and summary.md.
# The rest goes to `scevtrack run`.
set -euo pipefail
scevtrack=$(dirname "$(realpath "$0")")/scevtrack

fail() {
  echo "scevtrack-gate: $*" >&2
  exit 2
}

gate=() waivers=() folder=.scevtrack
[[ ! -f .scevtrack-waivers ]] || waivers=(--waivers .scevtrack-waivers)
while (($# >= 2)); do
  case $1 in
  --fail-on) gate=("$1" "$2") ;;
  --waivers) waivers=("$1" "$2") ;;
  --folder) folder=$2 ;;
  *) break ;;
  esac
  shift 2
done
if (($# < 3)) || [[ $1 == -* ]]; then
  sed -n '2,/^set /s/^# \?//p' "$0" >&2
  exit 2
fi
target=$1 build=$2
shift 2
options=("$@")

head=$(git rev-parse --verify HEAD) || fail "this is no git work tree with a commit"
base=$(git merge-base "$target" HEAD) ||
  fail "HEAD has no merge base with $target; fetch that branch, with its whole history"
if [[ $base == "$head" ]]; then
  base=$(git rev-parse --verify --quiet HEAD^) || [[ $(git rev-parse --is-shallow-repository) == false ]] ||
    fail "the commit before HEAD is missing; fetch the whole history"
fi

scratch=$(mktemp -d)
origin=
trap '[[ -z $origin ]] || git checkout --quiet --force "$origin"; rm -rf "$scratch"' EXIT
database=(--db "$scratch/runs.db")
mkdir -p "$folder/baselines" "$folder/report"
rm -f "$folder/report/report.html" "$folder/report/summary.md"
# A run that was made in another way is no baseline.
recipe=$(printf '%s\0' "$("$scevtrack" --version)" "$build" "$@" | sha256sum | cut -c -12)
file_of() { echo "$folder/baselines/$1-$recipe.run"; }

# Runs a scevtrack command that stores a run, and sets $run to its name.
store() {
  local said
  said=$("$scevtrack" "$@" "${database[@]}") || return
  echo "$said"
  [[ $said =~ \#[0-9]+ ]] || fail "scevtrack $1 did not name its run; leave out --json"
  run=${BASH_REMATCH[0]}
}

run_commit() {
  sh -c "$build" || fail "the build of $1 failed"
  store run --git "${options[@]}"
  "$scevtrack" export "$run" -o "$(file_of "$1")" "${database[@]}"
}

if [[ -n $base ]] && ! { [[ -f $(file_of "$base") ]] && store import "$(file_of "$base")"; }; then
  git diff --quiet HEAD || fail "the base must be checked out, but tracked files have changes"
  here=$(git symbolic-ref --quiet --short HEAD) || here=$head
  git checkout --quiet --detach "$base" || fail "cannot check out $base"
  origin=$here
  run_commit "$base"
  git checkout --quiet --force "$origin"
  origin=
fi
base_run=${run-}
run_commit "$head"
find "$folder/baselines" -maxdepth 1 -name '*.run' ! -name "$head-*" ! -name "$base-*" -delete
if [[ -z $base ]]; then
  echo "This is the first commit, so there is nothing to compare it with"
  exit 0
fi

compare() { "$scevtrack" compare "$base_run" "$run" "${database[@]}" "${gate[@]}" "${waivers[@]}" "$@"; }
compare --markdown --html "$folder/report/report.html" >"$folder/report/summary.md" || (($? == 1)) || exit 2
compare && exit 0
lines=$(compare --print-waivers --limit 30) || true
[[ -z $lines ]] || printf '\nIf these are intended, add to %s:\n%s\n' "${waivers[1]-.scevtrack-waivers}" "$lines"
exit 1
