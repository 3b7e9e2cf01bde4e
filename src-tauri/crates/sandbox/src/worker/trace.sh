# shellcheck shell=bash
# Notes how each command of a line comes out, with no change to the line. `parts.rs` reads the notes.
#
# Bash runs the DEBUG trap before each simple command, when the statuses are still those of the one before. A note is
#   OWN_ID PREVIOUS_ID PIPES $? PIPESTATUS... <tab> COMMAND <NUL>
# PIPES counts the open ends of pipes, which tells a command's place in its pipeline.

__paddock_count=0 __paddock_previous=$$.0
__paddock_note() {
  # A function or a sourced file counts as one command.
  ((${#FUNCNAME[@]} <= 2)) || return 0
  # A long loop must not be slowed down.
  ((++__paddock_count < 5000)) || trap - DEBUG
  local descriptor pipes=0 id=$BASHPID.$__paddock_count IFS=' '
  for descriptor in 3 4 5 6; do
    [[ ! -p /dev/fd/$descriptor || /dev/fd/$descriptor -ef /dev/fd/1 ]] || ((++pipes))
  done
  # Only where it is needed, since a subshell with this trap no longer makes way for its last command.
  if ((pipes > 1 && BASHPID != $$)) && [[ ! $__paddock_has_trap ]]; then
    __paddock_has_trap=1
    trap '{ :; } 2>/dev/null' EXIT
  fi
  # shellcheck disable=SC2154 # The worker sets it.
  printf '%s\t%s\0' "$id $__paddock_previous $pipes ${*:1:$#-1}" "${BASH_COMMAND:0:300}" >>"$__paddock_notes" || :
  __paddock_previous=$id
}
__paddock_has_trap=
set -T
# Its one command brings the last note.
trap '{ :; } 2>/dev/null' EXIT
# With "$_" as the last argument, that keeps its value.
trap '{ __paddock_note "$?" "${PIPESTATUS[@]}" "$_"; } 2>/dev/null' DEBUG
