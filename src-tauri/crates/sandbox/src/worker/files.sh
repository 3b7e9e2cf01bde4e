# shellcheck shell=bash
# Usage: resolve PATH | read PATH MAX_BYTES | write PATH <CONTENT | delete PATH.
# Status 44: nothing is there. Status 45: it is a folder.
PATH=/usr/local/bin:/usr/bin:/bin
operation=$1 path=$2
fail() { echo "$path $1"; exit 1; }

# A link is deleted itself, so there only its folder is followed.
target=$PWD/$path
[[ $operation == delete ]] && target=${target%/*}
real=$(realpath -m -- "$target" && echo .) || exit 1
real=${real%??}
[[ $real == "$PWD" || $real == "$PWD"/* ]] || fail "leads outside the workspace."
if [[ $operation == resolve ]]; then
  real=${real#"$PWD"}
  real=${real#/}
  printf %s "${real:-.}"
  exit
fi
[[ -d ./$path && ! -L ./$path ]] && exit 45
[[ $real == "$target" ]] || fail "has become a link since the call was checked."
[[ -e ./$path || -L ./$path || $operation == write ]] || exit 44
[[ $operation == delete ]] && exec rm -f -- "$path"
[[ -e $real && ! -f $real ]] && fail "is not a regular file."
[[ $operation == read ]] && exec head -c "$3" -- "$real"

draft=${real%/*}/.paddock-$$-$RANDOM
[[ -d ${real%/*} ]] || mkdir -p -- "${real%/*}" || exit 1
cat >"$draft" && { [[ ! -e $real ]] || chmod --reference="$real" "$draft"; } && mv -fT -- "$draft" "$real" && exit
rm -f -- "$draft"
exit 1
