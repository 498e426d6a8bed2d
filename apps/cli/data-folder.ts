import { chmodSync, existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isRoot } from "../../bin/places.mjs";

export function createDataFolder(path: string): void {
  // Under root, PostgreSQL's own user must pass through. Everything inside is private in its own right.
  if (mkdirSync(path, { recursive: true })) chmodSync(path, isRoot ? 0o711 : 0o700);
}

export function readKept(dataDirectory: string, name: string): string | undefined {
  const path = join(dataDirectory, name);
  return existsSync(path) ? readFileSync(path, "utf8").trim() : undefined;
}

/** A secret that is made once and kept. Processes that start together end up with the same one. */
export function keepSecret(dataDirectory: string, name: string, generate: () => string): string {
  const kept = readKept(dataDirectory, name);
  if (kept !== undefined) return kept;
  const draft = join(dataDirectory, `.${crypto.randomUUID()}`);
  writeFileSync(draft, `${generate()}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, join(dataDirectory, name));
  } catch (error) {
    if (!existsSync(join(dataDirectory, name))) throw error;
  } finally {
    rmSync(draft);
  }
  return keepSecret(dataDirectory, name, generate);
}
