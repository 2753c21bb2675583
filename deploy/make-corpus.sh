#!/usr/bin/env bash
# Builds a corpus of LLVM bitcode from the Debian 12 packages in corpus.list. It installs none of
# them and needs no root. Projects built from source need `setup.sh corpus`.
#
#   make-corpus.sh OUT [PROJECT...]     all projects unless some are named
#
# OUT/raw    what the front end emits, before any pass
# OUT/early  simplified and rotated: what ScalarEvolution first sees under -O2
# OUT/late   after -O2 without vectorising or unrolling, and bitcode that packages ship
set -euo pipefail
shopt -s globstar extglob nullglob
list=${CORPUS_LIST:-$(dirname "$0")/corpus.list}
list=$(realpath "$list")
mkdir -p "${1:?usage: make-corpus.sh OUT [PROJECT...]}"
out=$(realpath "$1")
shift
wanted=" $* "
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A private copy of apt's state, with source entries, leaves the machine's own as it is.
mkdir -p "$work/lists/partial" "$work/parts"
# shellcheck disable=SC2016 # apt expands these fields.
apt-get indextargets --format '$(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' |
  sort -u | sed 's/.*/deb &\ndeb-src &/' >"$work/sources.list"
apt=(apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::Etc::SourceList="$work/sources.list"
  -o Dir::Etc::SourceParts="$work/parts" -o Dir::State::Lists="$work/lists"
  -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=)
[[ -s $work/sources.list ]] || {
  echo "apt has no package lists; run 'apt-get update' first" >&2
  exit 2
}
"${apt[@]}" update

compile() { # PROJECT SOURCE FLAGS...
  local file=$1/${2//\//_}.bc source=$2 front=(clang-22 -O2 -w -DNDEBUG -Xclang -disable-llvm-passes)
  [[ $source != *.f ]] || front=(flang-22 -O1)
  shift 2
  if ! "${front[@]}" "$@" -c -emit-llvm "$source" -o "$out/raw/$file" 2>/dev/null; then
    echo "skipped $source: it does not compile on its own" >&2
    return
  fi
  local combine='instcombine<no-verify-fixpoint>'
  local inner="function(sroa,early-cse,$combine,simplifycfg,loop-mssa(loop-rotate,licm))"
  opt-22 "$out/raw/$file" -o "$out/early/$file" \
    -passes="function(sroa,early-cse,simplifycfg,$combine),cgscc(inline,$inner)"
  opt-22 "$out/raw/$file" -o "$out/late/$file" -passes='default<O2>' \
    -vectorize-loops=false -vectorize-slp=false -disable-loop-unrolling
}
export -f compile
export out

extract() { # PROJECT KIND FILE
  case $2 in
  bitcode)
    local path=${3#*/bitcode/}
    cp "$3" "$out/late/$1/${path//\//_}"
    ;;
  rlib)
    llvm-ar-22 p "$3" "$(llvm-ar-22 t "$3" | grep -m1 '\.rcgu\.o$')" >crate.o
    llvm-objcopy-22 --dump-section .llvmbc="$out/late/$1/$(basename "${3%-*}").bc" crate.o
    ;;
  esac
}

while IFS='|' read -r project kind package files flags; do
  [[ -n $project && $project != \#* ]] || continue
  [[ $# == 0 || $wanted == *" $project "* ]] || continue
  mkdir "$work/$project"
  cd "$work/$project"
  if [[ $kind == source ]]; then
    "${apt[@]}" source "$package" >/dev/null 2>&1
    cd ./*/
    mkdir -p "$out"/{raw,early,late}/"$project"
    # shellcheck disable=SC2086 # The list holds globs and several flags.
    printf '%s\n' $files | xargs -P "$(nproc)" -I{} bash -c 'compile "$@"' _ "$project" {} $flags
  else
    "${apt[@]}" download "$package"
    dpkg-deb -x ./*.deb .
    mkdir -p "$out/late/$project"
    for file in $files; do
      extract "$project" "$kind" "$file"
    done
  fi
  echo "$project: $(find "$out/late/$project" -name '*.bc' | wc -l) modules"
done <"$list"
