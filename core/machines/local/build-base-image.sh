# Usage: build-base-image.sh IMAGE FIRST_ID AS_OWNER...
# The image is named after this file's hash, so any change here builds a new one.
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

customize='
  useradd --uid 1000 --create-home --shell /bin/bash agent
  install -d -o agent -g agent /workspace /var/lib/rouse /var/lib/rouse/commands
  printf "%s\n" "agent ALL=(ALL) NOPASSWD:ALL" "Defaults !use_pty" \
    "Defaults env_keep += \"ROUSE_COMMAND DEBIAN_FRONTEND SSL_CERT_FILE GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS\"" \
    >/etc/sudoers.d/agent
  printf "#!/bin/sh\nexit 101\n" >/etc/rouse-policy-rc.d
  chmod +x /etc/rouse-policy-rc.d
  echo "127.0.0.1 localhost machine" >/etc/hosts
'

"$@" rm -rf "$image.partial"
mkdir "$image.partial"
mmdebstrap --variant=apt --format=tar \
  --include=bash,ca-certificates,curl,git,jq,patch,procps,ripgrep,socat,sudo,tini,unzip,xz-utils,zstd \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  --customize-hook="chroot \"\$1\" sh -ec '$customize'" \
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
