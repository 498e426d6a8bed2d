import { writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { CLIENT_BUILD, isClientFresh, modifiedAt } from "./built-client.cjs";
import { packageRoot } from "./places.mjs";
import { replaceBuild } from "./replace-build.mjs";

/** What main.ts loads for the other commands, which run from their sources. */
const LEFT_OUT =
  /\/(serve|demo|connect|set-up|web-build|client-build|backup|restore|rotate-key|reset-credentials|doctor)\.(mjs|ts)$/;

/** Brings the bundle of the commands that only call a hub up to its sources. */
export function buildClient() {
  return replaceBuild(CLIENT_BUILD, isClientFresh, async (dir) => {
    const { build } = await import("rolldown");
    const { output } = await build({
      input: join(packageRoot, "bin/client-entry.mjs"),
      external: LEFT_OUT,
      platform: "node",
      transform: { target: "node20" },
      output: { dir, format: "cjs", entryFileNames: "[name].cjs", chunkFileNames: "[name].cjs", minify: "dce-only" },
    });
    const sources = output
      .flatMap((file) => (file.type === "chunk" ? file.moduleIds : []))
      .filter((id) => id.startsWith(packageRoot))
      .map((id) => relative(packageRoot, id))
      .filter((path) => !path.startsWith("node_modules/"));
    const times = [...sources, "bin/client-build.mjs", "package-lock.json"].map((path) => [path, modifiedAt(path)]);
    writeFileSync(join(dir, "sources.json"), JSON.stringify(Object.fromEntries(times)));
  });
}
