import { relative } from "node:path";
import { modifiedAt, SOURCE_LIST } from "./builds.cjs";
import { packageRoot } from "./places.mjs";

/**
 * A bundler's plugin, which adds the list that `isFresh` reads to a build. Each time is taken before its file is read,
 * so an edit in the middle of a build calls for another.
 * @param {string[]} others What the build depends on besides its modules, from the package's root.
 * @returns {import("rolldown").Plugin}
 */
export function listSources(others) {
  const times = new Map(["package-lock.json", ...others].map((path) => [path, modifiedAt(path)]));
  return {
    name: "list-sources",
    load: {
      order: "pre",
      handler(id) {
        const path = relative(packageRoot, id);
        if (id.startsWith(packageRoot) && !path.startsWith("node_modules/")) times.set(path, modifiedAt(path));
      },
    },
    generateBundle() {
      this.emitFile({ type: "asset", fileName: SOURCE_LIST, source: JSON.stringify(Object.fromEntries(times)) });
    },
  };
}
