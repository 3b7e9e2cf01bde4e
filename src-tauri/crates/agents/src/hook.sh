# shellcheck shell=bash
# A hosted agent's hook. It hands the event to Paddock through the relay, and ends as Paddock says.
# Usage: hook.sh PORT. Any failure gives status 2, which denies.
LC_ALL=C PATH=/usr/bin:/bin
fail() { echo "DENIED: Paddock does not answer." >&2; exit 2; }
trap fail PIPE

event=$(cat) || fail
{ exec 3<>"/dev/tcp/127.0.0.1/$1"; } 2>/dev/null || fail
printf 'POST /hook HTTP/1.0\r\nContent-Length: %d\r\n\r\n%s' "${#event}" "$event" >&3 || fail
read -r _ status _ <&3 || fail
while read -r header <&3 && [[ $header != $'\r' ]]; do :; done
[[ $status == 200 ]] && cat <&3 && exit 0
cat <&3 >&2
fail
