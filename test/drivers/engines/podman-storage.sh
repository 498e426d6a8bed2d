printf '[engine]\ncgroup_manager = "cgroupfs"\nevents_logger = "file"\nruntime = "runc"\nlock_type = "file"\n[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]\n' >/etc/containers/containers.conf
podman import --quiet "$cache/debian.tar" docker.io/library/debian:bookworm-slim
