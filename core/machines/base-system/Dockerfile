# The image of machines for the docker driver, which builds it, and for the kubernetes driver.
ARG FROM=docker.io/library/debian:bookworm-slim
FROM $FROM
COPY packages customize.sh /tmp/recipe/
RUN export DEBIAN_FRONTEND=noninteractive \
 && apt-get update \
 && apt-get upgrade --yes \
 && xargs apt-get install --yes --no-install-recommends nftables </tmp/recipe/packages \
 && sh /tmp/recipe/customize.sh \
 && rm -rf /tmp/recipe /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
