#!/usr/bin/env bash
# Writes the man page from the program's own help, so that the two cannot differ.
#
#   manual.sh SCEVTRACK OUTPUT
set -euo pipefail
scevtrack=$1

describe() {
  local help command
  help=$("$scevtrack" "$@" --help)
  (($# == 0)) || printf '.SS "scevtrack %s"\n' "$*"
  echo .nf
  sed -e 's/\\/\\e/g; s/-/\\-/g' -e "s/'/\\\\(aq/g; s/^\\./\\\\\\&./" <<<"$help"
  echo .fi
  (($# > 0)) || echo .SH COMMANDS
  while read -r command; do
    describe "$@" "$command"
  done < <(sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\) .*/\1/p' <<<"$help")
}

{
  echo ".TH SCEVTRACK 1 \"\" \"$("$scevtrack" --version)\""
  echo .SH NAME
  echo 'scevtrack \- track the precision and cost of scalar evolution over LLVM IR'
  echo .SH DESCRIPTION
  describe
  cat <<'END'
.SH ENVIRONMENT
.TP
.B SCEVTRACK_HOME
The folder of the default database, the tokens, added engines and the cache.
.TP
.B SCEVTRACK_TOKEN
The token for a server.
.TP
.B SCEVTRACK_CA
A PEM file of the certificates by which to trust a server.
.SH SEE ALSO
The manual, in share/doc/scevtrack.
END
} | gzip -9n >"$2"
