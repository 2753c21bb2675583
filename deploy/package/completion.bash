# shellcheck shell=bash
# Bash completion for scevtrack. The commands and options come from the program's own help.
_scevtrack() {
  local word=${COMP_WORDS[COMP_CWORD]} each help commands choices=
  local command=("${COMP_WORDS[0]/#\~/$HOME}")
  for each in "${COMP_WORDS[@]:1:COMP_CWORD-1}" ''; do
    help=$("${command[@]}" --help 2>/dev/null)
    commands=$(sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\) .*/\1/p' <<<"$help")
    grep -qxF -e "${each:--}" <<<"$commands" || break
    command+=("$each")
  done

  if [[ $word == -* ]]; then
    choices=$(sed -n 's/^  \(-.,\)\?\(--[a-z-]\+\).*/\2/p' <<<"$help")
  elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --engine ]]; then
    choices=$("${command[0]}" engine list --json 2>/dev/null | grep -o '"name":"[^"]*' | cut -c9-)
  else
    choices=$commands
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _scevtrack scevtrack
