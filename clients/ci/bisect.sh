#!/usr/bin/env bash
# One step of `git bisect run`: finds the first commit that fails `scevtrack compare` against GOOD.
#
#   git bisect run scevtrack-bisect [--fail-on VERDICTS] GOOD BUILD PATH... [OPTION...]
#
# GOOD   a stored run: a hash or '#ID', since HEAD moves
# BUILD  a shell command that rebuilds the corpus, or the engine's LLVM; a commit on which it fails
#        is skipped
# The rest goes to `scevtrack run`, and should be what GOOD was run with.
set -uo pipefail
scevtrack=$(dirname "$0")/scevtrack
bad=1 skip=125 abort=128

gate=()
if [[ ${1-} == --fail-on && $# -ge 2 ]]; then
  gate=(--fail-on "$2")
  shift 2
fi
if (($# < 3)); then
  sed -n '2,/^set /s/^# \?//p' "$0" >&2
  exit $abort
fi
good=$1 build=$2
shift 2

# Both commands must use the same database.
store=()
words=("$@")
for i in "${!words[@]}"; do
  case ${words[i]} in
  --db | --server | --token-file | --ca) store+=("${words[@]:i:2}") ;;
  --db=* | --server=* | --token-file=* | --ca=*) store+=("${words[i]}") ;;
  esac
done

sh -c "$build" || exit $skip
# A module that cannot be read is not compared, so such a run could pass a bad commit.
stored=$("$scevtrack" run --git "$@") || exit $abort
echo "$stored"
[[ $stored =~ \#[0-9]+ ]] || exit $abort
"$scevtrack" compare "$good" "${BASH_REMATCH[0]}" "${gate[@]}" "${store[@]}"
status=$?
((status <= bad)) || exit $abort
exit $status
