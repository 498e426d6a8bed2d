export DOCKER_HOST=unix:///run/docker.sock
in_background dockerd --host "$DOCKER_HOST"
wait_until /usr/bin/docker info
/usr/bin/docker import "$cache/debian.tar" debian:bookworm-slim
