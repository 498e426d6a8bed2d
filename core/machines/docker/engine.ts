import { existsSync } from "node:fs";
import { homedir } from "node:os";
import type { Environment } from "../../config.ts";

/** Where Docker, Docker Desktop, rootless Docker and Podman listen, unless DOCKER_HOST names a socket. */
export function findSocket(env: Environment): string {
  if (env.DOCKER_HOST) return env.DOCKER_HOST.replace(/^unix:\/\//, "");
  const usual = "/var/run/docker.sock";
  const own = env.XDG_RUNTIME_DIR
    ? ["docker.sock", "podman/podman.sock"].map((name) => `${env.XDG_RUNTIME_DIR}/${name}`)
    : [];
  return [usual, `${homedir()}/.docker/run/docker.sock`, ...own, "/run/podman/podman.sock"].find(existsSync) ?? usual;
}

export const NOT_MODIFIED = 304;
export const NOT_FOUND = 404;
export const CONFLICT = 409;

/** For `catch`: these answers of the engine mean that there is nothing to get, or nothing left to do. */
export function tolerate(...statuses: number[]): (error: { statusCode?: number }) => undefined {
  return (error) => {
    if (!statuses.includes(error.statusCode ?? 0)) throw error;
  };
}
