import { unescape as decodePercents } from "node:querystring";
import { programEnvironment, runProgram } from "../run-program.ts";
import type { DatabaseAddress } from "../store/database.ts";

/** Runs one of PostgreSQL's client programs against the hub's database. */
export type PostgresTool = (program: "pg_dump" | "psql", args: string[]) => Promise<string>;

/** A password goes by the environment, since every user of the host can read a program's arguments. */
function connection(address: DatabaseAddress): { args: string[]; env: NodeJS.ProcessEnv } {
  if (typeof address !== "string")
    return { args: [], env: { PGHOST: address.socketDirectory, PGUSER: "rouse", PGDATABASE: "postgres" } };
  const url = new URL(address);
  const PGPASSWORD = decodePercents(url.password) || process.env.PGPASSWORD;
  return { args: [`--dbname=${Object.assign(url, { password: "" }).href}`], env: { PGPASSWORD } };
}

export function postgresTool(address: DatabaseAddress, locate: (program: string) => string): PostgresTool {
  const { args: where, env } = connection(address);
  return (program, args) =>
    runProgram([locate(program), "--no-password", ...where, ...args], { env: { ...programEnvironment, ...env } });
}
