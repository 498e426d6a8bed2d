# Usage: import-rootfs.sh TAR IMAGE FIRST_ID AS_OWNER...
# Unpacks an operator's root filesystem, compressed or not, with its owners shifted as machines need them.
set -euo pipefail
tar=$1 image=$2 first_id=$3
shift 3
[[ -d $image ]] && exit

"$@" rm -rf "$image.partial"
mkdir "$image.partial"
mmtarfilter --idshift="$first_id" --path-exclude='/dev/*' <"$tar" |
  "$@" tar --extract --numeric-owner --preserve-permissions --directory="$image.partial"

"$@" bash --norc -ec '
  cd "$1"
  for program in bash env git socat sudo tini; do
    compgen -G "usr/bin/$program" >/dev/null || compgen -G "bin/$program" >/dev/null || missing+=" $program"
  done
  grep -qs "^agent:[^:]*:1000:" etc/passwd || missing+=" (a user named agent, with uid 1000)"
  [[ -z $missing ]] || { echo "It lacks:$missing" >&2; exit 1; }
  install -d -o $(($2 + 1000)) -g $(($2 + 1000)) workspace var/lib/rouse var/lib/rouse/commands
  rm -f etc/resolv.conf etc/hostname etc/hosts
  echo "nameserver 10.0.2.3" >etc/resolv.conf
  echo machine >etc/hostname
  echo "127.0.0.1 localhost machine" >etc/hosts
  chown "$2:$2" . etc/resolv.conf etc/hostname etc/hosts
  sync --file-system .
' bash "$image.partial" "$first_id" || { "$@" rm -rf "$image.partial"; exit 1; }
mv -T "$image.partial" "$image"
