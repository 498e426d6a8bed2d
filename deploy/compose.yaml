# One host: the hub, its stores, and machines as containers beside them. Settings go in deploy/.env.
name: rouse

x-rotated: &rotated
  driver: json-file
  options:
    max-size: 20m
    max-file: "5"

services:
  hub:
    image: rouse
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    logging: *rotated
    stop_grace_period: 30s
    env_file:
      - path: .env
        required: false
    environment:
      HOST: 0.0.0.0
      # The same inside as outside, so that the links that the hub prints work.
      PORT: ${PORT:-3000}
      DATABASE_URL: postgres://rouse:${POSTGRES_PASSWORD:?set it in deploy/.env, to the output of openssl rand -hex 16}@postgres/rouse
      REDIS_URL: redis://redis
      ROUSE_MACHINES: docker
      # Hubs that share an engine tell their machines apart by this folder's name.
      ROUSE_DATA: /data/${COMPOSE_PROJECT_NAME}
    ports:
      - ${HOST:-127.0.0.1}:${PORT:-3000}:${PORT:-3000}
    volumes:
      - data:/data
      - /var/run/docker.sock:/var/run/docker.sock
    group_add:
      - ${DOCKER_GID:-0}
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_started

  postgres:
    image: docker.io/library/postgres:17
    restart: unless-stopped
    logging: *rotated
    environment:
      POSTGRES_USER: rouse
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=rouse]
      interval: 2s
      retries: 30

  # Holds nothing that PostgreSQL does not, so it saves nothing.
  redis:
    image: docker.io/library/redis:8
    restart: unless-stopped
    logging: *rotated
    command: [redis-server, --save, ""]

volumes:
  data:
  postgres:
