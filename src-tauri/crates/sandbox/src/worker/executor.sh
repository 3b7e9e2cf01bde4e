# shellcheck shell=bash
# Starts a shell for each command, ahead of its call, and reports its status. It runs no other program.

paddock_state=${0%/*}
echo ready
exec >/dev/null 2>&1
# Absorbs `kill $PPID`.
trap '' TERM INT HUP

# For an executable file with no #! line, Bash forks and starts afresh, in a quarter of the time that loading it takes.
paddock_launch=("$paddock_state/command")

# In a function, or the new shell would take itself to be inside the loop below.
paddock_start_shell() {
  echo : >"$paddock_state/command"
  # Job control gives it a process group of its own.
  set -m
  {
    trap - TERM INT HUP
    export BASH_ENV=$paddock_state/wait
    exec "${paddock_launch[@]}"
  } <&0 &
  set +m
}

for ((paddock_misses = 0; paddock_misses < 3; paddock_misses++)); do
  paddock_start_shell
  wait $!
  paddock_status=$?

  # With no command, it was killed while it waited, the input has closed, or this folder's files may not be run.
  if ! read -r _ paddock_marker <"$paddock_state/leader"; then
    paddock_launch=("$BASH" "$paddock_state/command")
    continue
  fi
  : >"$paddock_state/leader"
  [[ -p $paddock_state/output ]] || exit
  # Opened both ways, it does not wait for a reader that has gone.
  printf '%s<%03d' "$paddock_marker" "$paddock_status" 1<>"$paddock_state/output"
  paddock_misses=-1
done
