import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { packageRoot } from "./places.mjs";
import { replaceBuild } from "./replace-build.mjs";

export const WEB_BUILD = join(packageRoot, "dist/web");
const SOURCES = join(packageRoot, "apps/web");
const LOCK_FILE = join(packageRoot, "package-lock.json");
const VITE = join(packageRoot, "node_modules/vite/bin/vite.js");

/** @param {string} folder */
function filesIn(folder) {
  const found = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return found.map(({ parentPath, name }) => join(parentPath, name)).sort();
}

/** The name of an empty file that marks a build as made from these sources. */
function stamp() {
  const digest = createHash("sha256");
  for (const file of [LOCK_FILE, ...filesIn(SOURCES)])
    digest.update(relative(packageRoot, file)).update(readFileSync(file));
  return `.built-${digest.digest("hex").slice(0, 16)}`;
}

/** Brings a checkout's build of the app up to its sources. An installed package has the build, and no tools. */
export async function buildWebApp() {
  if (!existsSync(VITE) || !existsSync(LOCK_FILE)) return;
  const marker = stamp();
  const isFresh = () => existsSync(join(WEB_BUILD, marker));
  await replaceBuild(WEB_BUILD, isFresh, async (draft) => {
    await promisify(execFile)(process.execPath, [VITE, "build", SOURCES, "--outDir", draft, "--logLevel", "error"], {
      env: { PATH: process.env.PATH, NODE_ENV: "production" },
    });
    for (const file of filesIn(draft).filter((name) => /\.(js|css)$/.test(name)))
      writeFileSync(`${file}.gz`, gzipSync(readFileSync(file)));
    writeFileSync(join(draft, marker), "");
  });
}
