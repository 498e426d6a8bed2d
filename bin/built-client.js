// Importing a built-in module loads all that it could ever need, which here would take longer than the command.
const { existsSync, readFileSync, statSync } = process.getBuiltinModule("node:fs");
const { createRequire } = process.getBuiltinModule("node:module");

/** The commands that only call a hub. They are bundled, so that they start at once, also on an older Node. */
export const CLIENT_COMMANDS = ["run", "threads", "env", "invoke", "sign-in", "help", "--help", "-h"];

/** @param {string} path */
const inPackage = (path) => new URL(`../${path}`, import.meta.url);

/** @param {string} path */
export const modifiedAt = (path) => statSync(inPackage(path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Whether the bundle was made from the sources as they are. An installed package has no lock file, and no changes. */
export function isClientFresh() {
  const list = inPackage("dist/client/sources.json");
  if (!existsSync(list)) return false;
  if (!modifiedAt("package-lock.json")) return true;
  return Object.entries(JSON.parse(readFileSync(list, "utf8"))).every(([path, at]) => modifiedAt(path) === at);
}

export function runClient() {
  createRequire(inPackage("dist/client/"))("./client-entry.cjs");
}
