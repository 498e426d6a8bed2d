import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const RECIPE_DIRECTORY = import.meta.dirname;
export const RECIPE_FILES = ["packages", "customize.sh"];

/** Names an image after the recipe and whatever else goes into it, so that any change builds a new one. */
export function hashRecipe(...more: (string | Buffer)[]): string {
  const hash = createHash("sha256");
  for (const part of [...RECIPE_FILES.map((name) => readFileSync(join(RECIPE_DIRECTORY, name))), ...more])
    hash.update(part);
  return hash.digest("hex").slice(0, 12);
}
