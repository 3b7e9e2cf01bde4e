# shellcheck shell=bash
# Usage: resolve PATH | read PATH MAX_BYTES | write PATH <CONTENT | delete PATH.
# Outside the workspace, only an absolute path into a folder of PADDOCK_READABLE can be resolved and read.
# Status 44: nothing is there. Status 45: it is a folder.
PATH=/usr/local/bin:/usr/bin:/bin
operation=$1 path=$2 is_readable=
fail() { echo "$path $1"; exit 1; }

# A link is deleted itself, so there only its folder is followed.
target=$PWD/$path
[[ $path == /* ]] && target=$path
entry=$target
[[ $operation == delete ]] && target=${target%/*}
real=$(realpath -m -- "$target" && echo .) || exit 1
real=${real%??}
if [[ $real == "$PWD" || $real == "$PWD"/* ]]; then
  resolved=${real#"$PWD"}
  resolved=${resolved#/}
else
  resolved=$real
  IFS=: read -ra readable <<<"$PADDOCK_READABLE"
  for folder in "${readable[@]}"; do
    [[ $real/ == "$folder"/* && $path == /* && $operation == re* ]] && is_readable=1
  done
  [[ $is_readable ]] || fail "leads outside the workspace."
fi
if [[ $operation == resolve ]]; then
  printf %s "${resolved:-.}"
  exit
fi
[[ -d $entry && ! -L $entry ]] && exit 45
[[ $real == "$target" ]] || fail "has become a link since the call was checked."
[[ -e $entry || -L $entry || $operation == write ]] || exit 44
[[ $operation == delete ]] && exec rm -f -- "$path"
[[ -e $real && ! -f $real ]] && fail "is not a regular file."
[[ $operation == read ]] && exec head -c "$3" -- "$real"

draft=${real%/*}/.paddock-$$-$RANDOM
[[ -d ${real%/*} ]] || mkdir -p -- "${real%/*}" || exit 1
cat >"$draft" && { [[ ! -e $real ]] || chmod --reference="$real" "$draft"; } && mv -fT -- "$draft" "$real" && exit
rm -f -- "$draft"
exit 1
