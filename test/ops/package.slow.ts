import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { packageRoot } from "../../bin/places.mjs";
import { HOST_PATH } from "../support/host-node.ts";

const folder = mkdtempSync(join(tmpdir(), "rouse-package-"));
afterAll(() => rmSync(folder, { recursive: true }));

const env = Object.fromEntries(
  Object.entries({ ...process.env, PATH: HOST_PATH }).filter(([name]) => !/^(npm_|NODE_ENV|VITEST)/.test(name)),
);
const run = (cwd, program, ...args) => promisify(execFile)(program, args, { cwd, env });

async function tarball() {
  await run(packageRoot, "npm", "pack", "--pack-destination", folder);
  return join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".tgz")),
  );
}

async function gitUrl() {
  return `git+file://${packageRoot}#${(await run(packageRoot, "git", "rev-parse", "HEAD")).stdout.trim()}`;
}

test.each([
  ["the tarball", tarball],
  ["a git URL", gitUrl],
])("%s installs outside the checkout, and runs the main job there", async (name, source) => {
  const home = join(folder, name);
  mkdirSync(home);
  writeFileSync(join(home, "package.json"), "{}");
  await run(home, "npm", "install", "--no-audit", await source());
  expect(existsSync(join(home, "node_modules/rouse/dist/web/index.html"))).toBe(true);
  expect(existsSync(join(home, "node_modules/rouse/dist/client/sources.json"))).toBe(true);
  expect((await run(home, join(home, "node_modules/.bin/rouse"), "env", "--help")).stdout).toContain("pull");
  expect(existsSync(join(home, "node_modules/rouse/test"))).toBe(false);
  const { stdout, stderr } = await run(home, join(home, "node_modules/.bin/rouse"), "demo", "--no-app");
  expect(stdout).toContain("#1 Read the day as decimal");
  expect(stderr).not.toContain("Warning");
});
