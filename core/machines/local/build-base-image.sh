# Usage: build-base-image.sh IMAGE FIRST_ID AS_OWNER...
# The image is named after the hash of this file and of the recipe, so any change builds a new one.
set -euo pipefail
image=$1 first_id=$2
shift 2
[[ -d $image ]] && exit

# A Debian host lends its release and mirrors.
suite=bookworm sources=()
. /etc/os-release
if [[ $ID == debian && -n ${VERSION_CODENAME-} ]]; then
  suite=$VERSION_CODENAME
  for file in /etc/apt/sources.list.d/debian.sources /etc/apt/sources.list; do
    [[ -s $file ]] && sources=("$file") && break
  done
fi

recipe=$(dirname "$0")/../base-system
# Passed as text, because a hook may be unable to read the hub's files.
export CUSTOMIZE=$(<"$recipe/customize.sh")'
  printf "#!/bin/sh\nexit 101\n" >/etc/rouse-policy-rc.d
  chmod +x /etc/rouse-policy-rc.d
  echo "127.0.0.1 localhost machine" >/etc/hosts
'

"$@" rm -rf "$image.partial"
mkdir "$image.partial"
mmdebstrap --variant=apt --format=tar \
  --include="$(paste -sd, "$recipe/packages")" \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  --customize-hook='chroot "$1" sh -c "$CUSTOMIZE"' \
  "$suite" - "${sources[@]}" |
  mmtarfilter --idshift="$first_id" --path-exclude='/dev/*' |
  "$@" tar --extract --numeric-owner --preserve-permissions --directory="$image.partial"

# These three are the host's own, or are removed, until mmdebstrap has finished.
"$@" sh -ec '
  cd "$1"
  rm -f etc/resolv.conf etc/hostname
  echo "nameserver 10.0.2.3" >etc/resolv.conf
  echo machine >etc/hostname
  chown "$2:$2" etc/resolv.conf etc/hostname
  mv etc/rouse-policy-rc.d usr/sbin/policy-rc.d
  sync --file-system .
' sh "$image.partial" "$first_id"
mv -T "$image.partial" "$image"
