# shellcheck shell=bash
# Bash runs this before it opens its script. So the next command's shell can start early, and wait here for it.
{
  paddock_state=${BASH_ENV%/*}
  # The list of processes leaves out those in this file.
  echo "$PPID $$" >"$paddock_state/idle" && read -r paddock_marker paddock_notes paddock_input || exit 126
  echo "$PPID" >"$paddock_state/idle"
  mapfile paddock_script <"$paddock_state/next" && printf %s "${paddock_script[@]}" >"$paddock_state/command" &&
    echo "$$ $paddock_marker" >"$paddock_state/leader" || exit 126
  exec >"$paddock_state/output" 2>&1 <"$paddock_input"
  printf '%s>' "$paddock_marker"
  export PADDOCK_CALL=$$
  BASH_SUBSHELL=0
  [[ $paddock_notes == - ]] || __paddock_notes=$paddock_state/notes.$paddock_notes
  unset BASH_ENV "${!paddock_@}"
  # The command is to start with a status of 0.
  [[ -z $__paddock_notes ]] && return
}
