const { existsSync, readFileSync, statSync } = require("node:fs");
const { join } = require("node:path");

/** The commands that only call a hub. They are bundled, so that they start at once, also on an older Node. */
const CLIENT_COMMANDS = ["run", "threads", "env", "invoke", "sign-in", "help", "--help", "-h"];
const CLIENT_BUILD = join(__dirname, "../dist/client");

/** @param {string} path From the package's root. */
const modifiedAt = (path) => statSync(join(__dirname, "..", path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Whether the bundle was made from the sources as they are. An installed package has no lock file, and no changes. */
function isClientFresh() {
  const list = join(CLIENT_BUILD, "sources.json");
  if (!existsSync(list)) return false;
  if (!modifiedAt("package-lock.json")) return true;
  return Object.entries(JSON.parse(readFileSync(list, "utf8"))).every(([path, at]) => modifiedAt(path) === at);
}

module.exports = { CLIENT_BUILD, CLIENT_COMMANDS, isClientFresh, modifiedAt };
