# The hub. From the repository's root: docker build --file deploy/Dockerfile --tag rouse .
FROM docker.io/mambaorg/micromamba:2 AS micromamba

FROM docker.io/library/node:24-trixie-slim AS build
WORKDIR /app
COPY .npmrc package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts
COPY . .
# Without a lock file the hub takes itself for an installed package, and installs nothing as it starts.
RUN npm run prepare && npm prune --omit=dev --ignore-scripts && rm -r package-lock.json apps/web

FROM docker.io/library/node:24-trixie-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git openssh-client postgresql-client tini \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o node -g node /data \
 && ln -s /app/bin/rouse /usr/local/bin/rouse
COPY --from=micromamba /bin/micromamba /usr/local/bin/
COPY --from=build /app /app
ENV HOST=0.0.0.0 ROUSE_DATA=/data ROUSE_CACHE=/data/cache HOME=/data
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 3000
HEALTHCHECK --start-period=5m CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT ?? 3000}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["tini", "--", "rouse"]
CMD ["serve"]
