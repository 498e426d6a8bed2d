import { globSync } from "node:fs";
import { dirname } from "node:path";
import { isRoot } from "../../../bin/places.mjs";
import { condaPrograms, findProgram } from "../../../bin/programs.mjs";
import type { Environment } from "../../../core/config.ts";
import type { DriverName } from "../../../core/machines/containers/settings.ts";

/** A program that the hub runs, and the packages that have it. */
export interface Requirement {
  program: string;
  /** The package's name in Debian and Ubuntu. */
  system: string;
  conda?: string;
}

const POSTGRES: Requirement = { program: "initdb", system: "postgresql", conda: "postgresql=17" };
const REDIS: Requirement = { program: "redis-server", system: "redis-server", conda: "redis-server" };

const GIT: Requirement = { program: "git", system: "git" };

const FOR_LOCAL_MACHINES: Requirement[] = [
  { program: "runc", system: "runc" },
  { program: "slirp4netns", system: "slirp4netns" },
  { program: "ip", system: "iproute2" },
  { program: "unshare", system: "util-linux" },
  { program: "mmtarfilter", system: "mmdebstrap" },
  ...(isRoot ? [] : [{ program: "newuidmap", system: "uidmap" }]),
];

/** `driver` is unset for a process that runs no machines. */
export function requirementsFor(env: Environment, driver?: DriverName): Requirement[] {
  return [
    ...(env.DATABASE_URL ? [] : [POSTGRES]),
    ...(env.REDIS_URL ? [] : [REDIS]),
    ...(driver ? [GIT] : []),
    ...(driver === "local" ? FOR_LOCAL_MACHINES : []),
  ];
}

/** Every folder with one of PostgreSQL's programs in it, newest first. Distributions keep theirs off PATH. */
export function postgresDirectories(program = POSTGRES.program): string[] {
  const system = globSync([`/usr/lib/postgresql/*/bin/${program}`, `/usr/pgsql-*/bin/${program}`])
    .sort()
    .reverse();
  const found = [...system, findProgram(program)].flatMap((path) => (path ? [dirname(path)] : []));
  return [...condaPrograms(POSTGRES.conda ?? ""), ...found];
}

export function locate(requirement: Requirement): string | undefined {
  const { program, conda } = requirement;
  return findProgram(program, requirement === POSTGRES ? postgresDirectories() : conda ? condaPrograms(conda) : []);
}

export const redisProgram = (): string => locate(REDIS) ?? REDIS.program;
