# Owns one machine's disk, network and processes for as long as it runs, whatever becomes of the hub.
# Runs in the machine's folder, holding its lock, in a private mount namespace: no mount outlives it.
# Usage: supervise.sh ID FIRST_ID ROOTLESS
set -eu
id=$1 first_id=$2
runc=(runc --root runc "--rootless=$3")

if [[ ${4-} == inside-network ]]; then
  echo $$
  # The network namespace belongs to the supervisor, so even root in the machine cannot change these rules.
  ip -batch network-rules &
  echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
  mount --no-mtab --no-canonicalize --all --fstab fstab
  wait $!
  cd /mnt
  # The first move between cgroups in a while waits some 10 ms for the kernel. This one goes nowhere, and gets that wait
  # over with while runc loads.
  [[ $3 == true ]] || {
    own=$(</proc/self/cgroup)
    for root in /sys/fs/cgroup{/unified,}; do echo $$ >"$root${own##*0::}/cgroup.procs" && break; done
  } &>/dev/null &
  # All machines share one user id, whose quota of keyrings is 200. They may not use keys anyway.
  exec "${runc[@]}" run --no-new-keyring "$id"
fi

[[ -e runc/$id ]] && "${runc[@]}" delete --force "$id"
# A volatile overlay refuses a work folder that has been used.
[[ -e work/work ]] && rm -rf work/work shell/socket
[[ -O upper ]] && chown "$first_id:$first_id" upper shell

coproc machine { exec unshare --net bash "$0" "$@" inside-network; }
# By way of 0 and 1, or bash would keep these from slirp4netns.
exec <&"${machine[0]}" >&"${machine[1]}" 5<&0 6>&1 >/dev/null
read -r pid <&5
# The machine waits on its standard input for the network, and the network ends with the machine's standard output.
slirp4netns --configure --mtu=65520 --disable-host-loopback --enable-sandbox --enable-seccomp \
  --exit-fd=5 --ready-fd=6 "$pid" tap0 >network.log 2>&1 || cat network.log >&2
[[ -e runc/$id ]] && "${runc[@]}" delete --force "$id"
wait
