# Unpacks the tar on standard input at files/PATH, in a layer's folder.
# Usage: store-directory.sh PATH ROOT_ID USER_ID EARLIER_FILES
set -euo pipefail
path=$1 root_id=$2 user_id=$3 earlier=$4
umask 022

# An overlay shows the owners of its topmost layer, so the way down must look as it does in a machine.
mkdir -p "files$path"
chown -R "$user_id:$user_id" files
chown "$root_id:$root_id" files files/*

# A machine wrote the archive, so tar gets no more rights than the machine's user, and cannot leave the private folder.
cd "files$path"
setpriv --reuid="$user_id" --regid="$user_id" --clear-groups --no-new-privs \
  tar --extract --preserve-permissions --ignore-zeros --warning=no-timestamp

# Sleeping machines keep old copies alive, so files that have not changed are stored once.
[[ -n $earlier && -d $earlier$path ]] || exit 0
list() { find "$1" -type f -printf '%s %T@ %m %P\0' | sort -z; }
here=$PWD
comm -z -12 <(list "$earlier$path") <(list .) | cut -z -d' ' -f4- |
  (cd "$earlier$path" && xargs -0 -r cp --link --force --parents -t "$here" --)
