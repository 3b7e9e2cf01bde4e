# shellcheck shell=bash
# Usage: PATTERN CONTEXT_LINES MOST_LINES [-i], with the files' sorted paths on standard input, each ended by a NUL.
PATH=/usr/local/bin:/usr/bin:/bin
files=${0%/*}/input texts=${0%/*}/texts

# A first line may begin with a byte order mark, and any line may end in a carriage return.
pattern=${1/#^/^$'\xef\xbb\xbf'?}
# Perl syntax is what models write. Where grep lacks it, the extended syntax comes close.
options=(-P -e "(*ANYCRLF)(?m)$pattern")
grep -qP . <<<x 2>/dev/null || options=(-E -e "$pattern")
options+=(-nHaZ -C "$2" --no-group-separator "${@:4}")
grep "${options[@]}" </dev/null
(($? < 2)) || exit 1
[[ -f /dev/stdin ]] || exit 0

is_utf16() {
  local LC_ALL=C mark
  read -rN2 mark <"$1" && [[ $mark == $'\xff\xfe' || $mark == $'\xfe\xff' ]]
}

{
  # In this locale only a NUL makes a file binary, and not a byte that is no UTF-8.
  LC_ALL=C xargs -0 grep -lIZ '' -- <"$files" >"$texts"
  xargs -0r grep "${options[@]}" -- <"$texts"
  LC_ALL=C comm -z -23 "$files" "$texts" | while IFS= read -rd '' file; do
    is_utf16 "$file" && iconv -cf UTF-16 -t UTF-8 "$file" | grep --label="$file" "${options[@]}"
  done
} 2>/dev/null | head -n "$3" | cut -b 1-1000
