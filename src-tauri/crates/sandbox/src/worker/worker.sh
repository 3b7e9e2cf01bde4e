# shellcheck shell=bash
# shellcheck disable=SC2015 # `a && b || c` is meant as "c unless both succeed".
# The worker. Usage: bash worker.sh STATE_FOLDER WORKSPACE
#
# Requests on standard input, each field ended by a NUL byte:
#   run, MARKER, NOTES, INPUT_LENGTH, SCRIPT, then that many bytes of input. NOTES is "-", or a name for trace.sh's notes.
#   kill
#   next, once a call's status has arrived
# A call's output is framed on standard output as MARKER ">" ... MARKER "<" and three digits of status.

state=$1
unset BASH_ENV POSIXLY_CORRECT
# Each program starts sooner with no locale to load and no user to look up. Commands get their locale back.
export LC_ALL=C SHELL
cd -P "$2" || exit 1
# The worker's own programs are never taken from a folder that the agent can write to.
agent_path=${PADDOCK_VENV:+$PADDOCK_VENV/bin:}$HOME/.local/bin:$PATH
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

missing=
for program in setsid head cat mkfifo rm mv mkdir chmod stat find grep sort; do
  type -P "$program" >/dev/null || missing+=" $program"
done
realpath -m / >/dev/null 2>&1 || missing+=" realpath"
if [[ $missing ]]; then
  echo "these programs are missing:$missing"
  exit 1
fi

# Programs are to trust what Paddock trusts, beside what the system does. Other shells read the same file.
certificates=
# The certificates go here.
: >"$state/trust"
if [[ $certificates ]] && printf %s "$certificates" >"$state/added.pem"; then
  printf 'export NODE_EXTRA_CA_CERTS=%q\n' "$state/added.pem" >>"$state/trust"
  for usual in "$SSL_CERT_FILE" /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt; do
    [[ -f $usual ]] && cat "$state/added.pem" "$usual" >"$state/all.pem" || continue
    for name in SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE PIP_CERT GIT_SSL_CAINFO CARGO_HTTP_CAINFO; do
      printf 'export %s=%q\n' "$name" "$state/all.pem" >>"$state/trust"
    done
    break
  done
fi
# shellcheck disable=SC1091 # It was just written.
source "$state/trust"

# So that `pip install` works at once. The environment borrows the image's pip, which saves seconds.
# With -I, no venv.py in the workspace can take the module's place.
if [[ $PADDOCK_VENV && ! -e $PADDOCK_VENV/bin/python ]] &&
  python3 -I -m venv --clear --without-pip --system-site-packages "$PADDOCK_VENV" >/dev/null 2>&1; then
  for program in pip pip3; do
    printf '#!/bin/sh\nexec "%s" -m pip "$@"\n' "$PADDOCK_VENV/bin/python" >"$PADDOCK_VENV/bin/$program"
    chmod +x "$PADDOCK_VENV/bin/$program"
  done
fi

# Cargo takes a mirror only from a file. The one of an earlier start may be out of date.
if [[ $PADDOCK_VENV ]]; then
  settings=$CARGO_HOME/config.toml
  [[ -f $settings ]] && grep -qs '^# Written by Paddock' "$settings" && rm -f "$settings"
  if [[ $PADDOCK_CARGO_MIRROR && ! -e $settings ]] && mkdir -p "$CARGO_HOME"; then
    printf '%s\n' '# Written by Paddock at each start.' '[source.crates-io]' 'replace-with = "mirror"' \
      '[source.mirror]' "registry = \"$PADDOCK_CARGO_MIRROR\"" >"$settings"
  fi
fi

# Whether a process was started by the command whose shell has this id.
belongs_to() {
  local variable
  while IFS= read -r -d '' variable; do
    [[ $variable == "PADDOCK_CALL=$2" ]] && return
  done 2>/dev/null <"/proc/$1/environ"
  return 1
}

# Ends the running command and its descendants. One that has lost its parent is missed if it has left the session,
# or has left the process group and cleared its environment.
end_command() {
  local leader session entry pid fields grew round
  local -A doomed
  read -r leader _ 2>/dev/null <"$state/leader" && [[ $leader ]] || return 0
  doomed[$leader]=1
  read -r fields <"/proc/$$/stat" && read -r _ _ _ session _ <<<"${fields##*) }"
  # Each is stopped as it is found, so that none can fork or be orphaned before it is seen.
  kill -STOP -- "-$leader" "$leader" 2>/dev/null
  for ((round = 0, grew = 1; grew && round < 50; round++)); do
    grew=0
    for entry in /proc/[0-9]*/stat; do
      pid=${entry//[^0-9]/}
      [[ -z ${doomed[$pid]} ]] && read -r fields 2>/dev/null <"$entry" || continue
      # shellcheck disable=SC2086 # After the name come state, parent, group and session.
      set -- ${fields##*) }
      if [[ $3 == "$leader" || ${doomed[${2:-0}]} ]] || { [[ $4 == "$session" ]] && belongs_to "$pid" "$leader"; }; then
        doomed[$pid]=1 grew=1
        kill -STOP "$pid" 2>/dev/null
      fi
    done
  done
  kill -KILL -- "-$leader" "${!doomed[@]}" 2>/dev/null
}

# Commands write to a pipe, from which the pump carries to the host. The reader holds both ends: 3 and 4.
# The pipe ends whenever it is tested, so the pump is told to open it many times. That fails once the reader is gone.
start_pump() {
  local descriptors=/proc/$BASHPID/fd
  [[ -p $state/output ]] || mkfifo "$state/output" || exit 1
  # shellcheck disable=SC2094 # While it is open both ways, neither end has to wait for the other.
  exec 5<>"$state/output" 3>"$state/output" 4<"$state/output" 5<&-
  (cd "$descriptors" && exec cat 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4) </dev/null >&6 2>/dev/null 3>&- &
  pump=$! openings_left=19
}

stop_pump() {
  { kill -KILL "$pump" && wait "$pump"; } 2>/dev/null
}

# A pipe that is not at its end is held by a process that was left behind. It goes to a drain,
# so that late output neither blocks the process nor reaches another call.
clear_pipe() {
  exec 3>&-
  if ! read -r -t 0 -u 4 || { read -r -d '' -n 1 -t 0.05 -u 4 _; (($? != 1)); }; then
    stop_pump
    cat <&4 >/dev/null 2>&1 6>&- &
    disown 2>/dev/null
    rm -f "$state/output"
    start_pump
  elif ((--openings_left > 0)) && [[ -p $state/output ]] && kill -0 "$pump" 2>/dev/null; then
    exec 3>"$state/output"
  else
    stop_pump
    start_pump
  fi
}

# After any failure the reader leaves, so that the rest of a file's content is never read as a request.
reader() {
  local request marker notes length script pump openings_left
  start_pump
  while IFS= read -r -d '' request; do
    if [[ $request == kill ]]; then
      end_command
      continue
    elif [[ $request == next ]]; then
      clear_pipe
      continue
    fi
    [[ $request == run ]] && IFS= read -r -d '' marker && IFS= read -r -d '' notes &&
      IFS= read -r -d '' length && IFS= read -r -d '' script &&
      printf '%s\n' "$script" >"$state/next" || break
    if ((length > 0)); then
      head -c "$length" >"$state/input" && (($(stat -c %s "$state/input") == length)) || break
      echo "$marker $notes $state/input"
    else
      echo "$marker $notes /dev/null"
    fi
  done
  end_command
  stop_pump
}

cat >"$state/wait" <<'WAIT' || exit 1
# wait.sh goes here.
# trace.sh goes here.
WAIT
# Whatever kills the worker by its name kills this too, so that no status comes from half a worker.
cat >"$state/worker-shell" <<'EXECUTOR' || exit 1
# executor.sh goes here.
EXECUTOR
: >"$state/command" && chmod u+x "$state/command" || exit 1

# However the executor ends, the host is told at once, where it would otherwise wait for its deadline.
exec 6>&1
reader | {
  unset LC_ALL
  PADDOCK_COMMAND=$PADDOCK_RUN PATH=$agent_path "$BASH" "$state/worker-shell" 6>&-
  kill -KILL $$
}
