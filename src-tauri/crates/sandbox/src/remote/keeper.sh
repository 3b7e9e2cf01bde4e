# shellcheck shell=bash
# Makes a run's temporary folder, and clears it away with the run's processes when its input closes.
# The word "keep" on its input spares the workspace. Arguments: RUN TOKEN [FOLDER_TO_WORK_IN]
# Always the same folder for a run, since installed packages remember their paths.
folder=${TMPDIR:-/tmp}/paddock-$1
run=$1 token=$2
exec 2>&1
trap '' PIPE HUP

clear_away() {
  local entry variables round
  for ((round = 0; round < 3; round++)); do
    for entry in /proc/[0-9]*; do
      mapfile -d '' -t variables <"$entry/environ" && [[ " ${variables[*]} " == *" PADDOCK_RUN=$run "* ]] &&
        kill -KILL "${entry##*/}"
    done
  done
  [[ $1 == keep ]] && mv "$folder/workspace" "$folder-kept-$token"
  [[ -O $folder && ! -L $folder ]] && chmod -R u+rwX "$folder" && rm -rf "$folder"
} 2>/dev/null

[[ -z $3 || -d $3 ]] || { echo "$3 is not a folder"; exit 1; }
[[ $3 || $(tar --version 2>/dev/null) == *GNU* ]] || { echo "GNU tar is missing"; exit 1; }
clear_away
mkdir -m 700 "$folder" && mkdir "$folder/state" "$folder/workspace" && echo "$token" >"$folder/keeper" || exit 1
printf '\0%s\0' "$folder"
read -r last_word
# After a broken connection, a later keeper may have the folder by now.
[[ $(cat "$folder/keeper" 2>/dev/null) == "$token" || ! -e $folder/keeper ]] && clear_away "$last_word"
