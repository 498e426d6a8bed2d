source "$here/engines/podman-storage.sh"
export DOCKER_HOST=unix:///run/podman.sock
# Its monitor leaves a file in the working directory after an out-of-memory kill.
in_background env --chdir="$scratch" podman system service --time=0 "$DOCKER_HOST"
wait_until test -S /run/podman.sock
