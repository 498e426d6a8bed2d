import { join } from "node:path";
import { CLIENT_BUILD } from "./builds.cjs";
import { listSources } from "./list-sources.mjs";
import { packageRoot } from "./places.mjs";
import { replaceBuild } from "./replace-build.mjs";

/** What main.ts loads for the other commands, which run from their sources. */
const LEFT_OUT =
  /\/(serve|demo|connect|set-up|web-build|client-build|backup|restore|rotate-key|reset-credentials|doctor)\.(mjs|ts)$/;

/** Brings the bundle of the commands that only call a hub up to its sources. */
export function buildClient() {
  return replaceBuild(CLIENT_BUILD, async (dir) => {
    const { build } = await import("rolldown");
    await build({
      input: join(packageRoot, "bin/client-entry.mjs"),
      external: LEFT_OUT,
      plugins: [listSources(["bin/client-build.mjs"])],
      platform: "node",
      transform: { target: "node20" },
      output: { dir, format: "cjs", entryFileNames: "[name].cjs", chunkFileNames: "[name].cjs", minify: "dce-only" },
    });
  });
}
