# Runs as root in a Debian system that has the `packages`, and makes it one that machines can start from.
set -e
useradd --uid 1000 --create-home --shell /bin/bash agent
install -d -o agent -g agent /workspace /var/lib/rouse /var/lib/rouse/commands
cat >/etc/sudoers.d/agent <<END
agent ALL=(ALL) NOPASSWD:ALL
Defaults !use_pty
Defaults env_keep += "ROUSE_COMMAND DEBIAN_FRONTEND SSL_CERT_FILE GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS"
END
