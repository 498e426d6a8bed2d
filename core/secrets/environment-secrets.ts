import { unescape as decodePercents } from "node:querystring";
import type { Environment } from "../config.ts";
import { isCredential } from "./is-credential.ts";

/** Placeholder keys for local servers ("ollama") and passwords such as "postgres" are ordinary words too. */
const MIN_LENGTH = 10;

/** The credentials among the hub's own environment variables. */
export function environmentSecrets(env: Environment): string[] {
  const named = Object.entries(env).filter(([name, value = ""]) => isCredential(name, value));
  const passwords = [env.DATABASE_URL, env.REDIS_URL].map((url) => URL.parse(url ?? "")?.password ?? "");
  return [
    ...named.map(([, value]) => value ?? ""),
    ...passwords,
    ...passwords.map((password) => decodePercents(password)),
  ].filter((value) => value.length >= MIN_LENGTH);
}
