import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { programEnvironment } from "../../run-program.ts";
import { hashRecipe } from "../base-system/recipe.ts";
import { asOwner, FIRST_ID } from "./identity.ts";

const RECIPE = join(import.meta.dirname, "build-base-image.sh");
const recipeHash = hashRecipe(readFileSync(RECIPE));

export function baseImagePath(cacheDirectory: string): string {
  return join(cacheDirectory, "images", `base-${recipeHash}-${FIRST_ID}`);
}

/** Builds the base image unless it is there, with progress on standard error. */
export async function ensureBaseImage(cacheDirectory: string, image = baseImagePath(cacheDirectory)): Promise<void> {
  if (existsSync(image)) return;
  await mkdir(dirname(image), { recursive: true, mode: 0o700 });
  console.error(`Building the base image of machines in ${image} (once, about a minute)`);
  const { http_proxy, https_proxy, no_proxy } = process.env;
  const build = spawn("flock", [`${image}.lock`, "bash", RECIPE, image, String(FIRST_ID), ...asOwner([])], {
    env: { ...programEnvironment, http_proxy, https_proxy, no_proxy },
    stdio: ["ignore", 2, 2],
  });
  const [code] = await once(build, "exit");
  if (code !== 0) throw new Error("The base image could not be built; the cause is printed above.");
}
