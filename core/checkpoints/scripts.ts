import { readFileSync } from "node:fs";
import { join } from "node:path";
import { STATE_PATH } from "../machines/driver.ts";
import { assignments } from "../machines/shell.ts";
import { checkoutPath, shortName } from "../projects/repositories.ts";
import type { Repository } from "../projects/tables.ts";

const read = (name: string) => readFileSync(join(import.meta.dirname, name), "utf8").replace(/^\s*(#.*\n\s*)*/gm, "");
const SCRIPTS = { save: read("save.sh"), restore: read("restore.sh") };

/** A disk that has this file is where the checkpoint came from, or has been given it. */
export const markPath = (repository: Repository): string => `${STATE_PATH}/${shortName(repository)}.checkpointed`;

export function checkpointScript(
  name: keyof typeof SCRIPTS,
  repository: Repository,
  given: Record<string, string>,
): string {
  const variables = { ...given, checkout: checkoutPath(repository), mark: markPath(repository) };
  return `${assignments(variables)}\n${SCRIPTS[name]}`;
}
