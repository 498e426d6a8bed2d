import { readFileSync } from "node:fs";
import module from "node:module";
import { pathToFileURL } from "node:url";
import { packageRoot } from "./places.mjs";

/** Node strips types from every file but those under node_modules, which is where an installed package lies. */
export function allowPackagedSources() {
  if (!packageRoot.includes("/node_modules/")) return;
  const root = pathToFileURL(packageRoot).href;
  module.registerHooks({
    load(url, context, next) {
      if (!url.startsWith(root) || !url.endsWith(".ts")) return next(url, context);
      return { format: "module", source: stripTypes(readFileSync(new URL(url), "utf8")), shortCircuit: true };
    },
  });
}

/**
 * The same stripping as Node's own, which warns that it is experimental when it is called by this name.
 * @param {string} source
 */
function stripTypes(source) {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return module.stripTypeScriptTypes(source);
  } finally {
    process.emitWarning = emitWarning;
  }
}
