# Runs a command beside an engine of its own, in private mount, pid, network and cgroup namespaces: the host's
# firewall, routes, sysctls and engines stay as they are, and everything ends with the command.
# Usage: with-engine.sh docker|podman|kubernetes COMMAND...
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
export ROUSE_CACHE=${ROUSE_CACHE:-/var/cache/rouse} PATH=$PATH:/usr/sbin
cache=$ROUSE_CACHE/driver-tests
programs=$cache/programs/bin

wait_until() {
  for _ in {1..1200}; do "$@" &>/dev/null && return || sleep 0.1; done
  tail -n 20 "$scratch"/*.log >&2
  echo "Gave up waiting for: $*" >&2 && exit 1
}

in_background() {
  "$@" &>"$scratch/$1.log" </dev/null &
}

get_programs() {
  local packages=(docker.io podman containerd containernetworking-plugins e2fsprogs iptables mmdebstrap runsc slirp4netns)
  dpkg --status "${packages[@]}" &>/dev/null || {
    echo "Run: apt-get install --no-install-recommends ${packages[*]}" >&2 && exit 1
  }
  mkdir -p "$cache"
  [[ -x $programs/kubelet ]] || micromamba create --quiet --yes --prefix "$cache/programs" --override-channels \
    --channel conda-forge kubernetes-{server,node,client}=1.34 kubernetes-helm etcd docker-compose
  # Stands in for debian:bookworm-slim, so that the tests need no registry.
  [[ -e $cache/debian.tar ]] && return
  mmdebstrap --variant=apt --format=tar --dpkgopt='path-exclude=/usr/share/doc/*' bookworm "$cache/debian.partial"
  mv "$cache/debian.partial" "$cache/debian.tar"
}

# Each hierarchy's name, and this process's folder in it.
cgroups() {
  while IFS=: read -r _ controllers path; do
    local name=${controllers#name=}
    echo "${name:-unified} /sys/fs/cgroup/${name:-unified}${path%/} $controllers"
  done </proc/self/cgroup
}

outside() {
  ((EUID == 0)) && [[ -d /sys/fs/cgroup/memory ]] || { echo "These tests need root, and cgroup v1" >&2 && exit 1; }
  [[ -e $here/engines/$1.sh ]] || { echo "The engine must be docker, podman or kubernetes" >&2 && exit 1; }
  get_programs
  export scratch
  scratch=$(mktemp --directory /var/tmp/rouse-engine-XXXX)
  chmod 755 "$scratch"
  groups=()
  trap 'kill $(jobs -p) 2>/dev/null || true; wait; find "${groups[@]}" -depth -type d -delete; rm -rf "$scratch"' EXIT
  while read -r name folder _; do
    groups+=("$folder/${scratch##*/}")
    mkdir "${groups[-1]}"
    [[ $name != cpuset ]] || cp "$folder"/cpuset.{cpus,mems} "${groups[-1]}"
  done < <(cgroups)

  (
    for group in "${groups[@]}"; do echo $BASHPID >"$group/cgroup.procs"; done
    exec unshare --mount --net --uts --ipc --cgroup --pid --fork --kill-child --mount-proc bash "$0" --inside "$@"
  ) &
  local inside=$!
  wait_until test -e "$scratch/entered"
  slirp4netns --configure --mtu=65520 --disable-host-loopback $inside tap0 &>"$scratch/uplink.log" &
  trap 'kill -KILL $inside' INT TERM
  wait $inside
}

inside() {
  mount -t tmpfs tmpfs /run
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  while read -r name _ controllers; do
    mkdir "/sys/fs/cgroup/$name"
    [[ $controllers == name=* ]] && controllers+=,none
    mount -t "cgroup$([[ $controllers ]] || echo 2)" -o "${controllers:-rw}" cgroup "/sys/fs/cgroup/$name"
  done < <(cgroups)
  for folder in /etc /opt /var/lib /var/log; do mkdir -p "$scratch/own$folder"/{upper,work}; done
  for folder in /etc /opt; do
    mount -t overlay -o "lowerdir=$folder,upperdir=$scratch/own$folder/upper,workdir=$scratch/own$folder/work" overlay $folder
  done
  for folder in /var/lib /var/log; do mount --bind "$scratch/own$folder/upper" $folder; done
  # Machines get a filesystem of their own, which tests may fill.
  truncate --size 32G "$scratch/disk.img"
  mkfs.ext4 -q -m 0 -O ^has_journal "$scratch/disk.img"
  mount --mkdir -o loop,noinit_itable,nobarrier "$scratch/disk.img" "$scratch/disk"
  for folder in docker containers; do
    mkdir "$scratch/disk/$folder"
    mount --mkdir --bind "$scratch/disk/$folder" /var/lib/$folder
  done
  # Engines write to these, and they are the whole host's.
  for folder in /proc/sys/{fs,kernel,vm}; do mount --bind -o ro $folder $folder; done
  mount --make-rshared /
  rm /etc/resolv.conf && echo "nameserver 10.0.2.3" >/etc/resolv.conf
  : >"$scratch/entered"
  wait_until ip route get 10.0.2.3

  export ROUSE_TEST_ENGINE=$1 PATH=$PATH:$programs
  unset DOCKER_HOST KUBECONFIG
  source "$here/engines/$1.sh"
  "${@:2}"
}

if [[ $1 == --inside ]]; then inside "${@:2}"; else outside "$@"; fi
