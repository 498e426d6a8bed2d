// Builds the app into the folder that it is given. It is a process of its own, so that a hub keeps none of its memory.
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "vite";
import { listSources } from "./list-sources.mjs";
import { packageRoot } from "./places.mjs";

const [, , outDir = ""] = process.argv;
// Tailwind reads files that nothing imports.
const sources = ["bin/web-bundle.mjs", ...globSync("apps/web/**/*.*", { cwd: packageRoot })];

await build({
  root: join(packageRoot, "apps/web"),
  logLevel: "error",
  build: { outDir },
  plugins: [listSources(sources)],
});
for (const name of globSync("**/*.{js,css}", { cwd: outDir }))
  writeFileSync(join(outDir, `${name}.gz`), gzipSync(readFileSync(join(outDir, name))));
