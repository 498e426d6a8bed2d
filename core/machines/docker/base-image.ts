import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type Docker from "dockerode";
import { hashRecipe, RECIPE_DIRECTORY, RECIPE_FILES } from "../base-system/recipe.ts";
import { NOT_FOUND, tolerate } from "./engine.ts";

export function baseImageName(from: string): string {
  return `localhost/rouse-base:${hashRecipe(readFileSync(join(RECIPE_DIRECTORY, "Dockerfile")), from)}`;
}

export async function hasImage(docker: Docker, name: string): Promise<boolean> {
  return Boolean(await docker.getImage(name).inspect().catch(tolerate(NOT_FOUND)));
}

/** Builds the base image unless the engine has it, with progress on standard error. */
export async function ensureBaseImage(docker: Docker, from: string): Promise<void> {
  const name = baseImageName(from);
  if (await hasImage(docker, name)) return;
  console.error(`Building the base image of machines, ${name} (once, about a minute)`);
  const context = { context: RECIPE_DIRECTORY, src: ["Dockerfile", ...RECIPE_FILES] };
  const progress = await docker.buildImage(context, {
    t: name,
    buildargs: { FROM: from },
    nocache: true,
    forcerm: true,
  });
  for await (const line of createInterface({ input: progress })) {
    const { stream = "", error } = JSON.parse(line || "{}");
    if (error) throw new Error(`The base image could not be built from ${from}: ${error}`);
    process.stderr.write(stream);
  }
}
