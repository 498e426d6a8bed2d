import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { packageRoot } from "./places.mjs";
import { replaceBuild } from "./replace-build.mjs";

export const WEB_BUILD = join(packageRoot, "dist/web");
const BUNDLER = fileURLToPath(new URL("web-bundle.mjs", import.meta.url));

/** Brings a checkout's build of the app up to its sources. An installed package has the build, and no tools. */
export async function buildWebApp() {
  if (!["node_modules/vite", "package-lock.json"].every((path) => existsSync(join(packageRoot, path)))) return;
  await replaceBuild(WEB_BUILD, async (draft) => {
    await promisify(execFile)(process.execPath, [BUNDLER, draft], {
      env: { PATH: process.env.PATH, NODE_ENV: "production" },
    });
  });
}
