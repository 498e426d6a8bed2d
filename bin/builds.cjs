const { existsSync, readFileSync, statSync } = require("node:fs");
const { join } = require("node:path");

/** The commands that only call a hub. They are bundled, so that they start at once, also on an older Node. */
const CLIENT_COMMANDS = ["run", "threads", "env", "invoke", "sign-in", "help", "--help", "-h"];
const CLIENT_BUILD = join(__dirname, "../dist/client");
/** In each build: when each of its sources was last changed. Every command's start reads it, so it holds no hashes. */
const SOURCE_LIST = "sources.json";

/** @param {string} path From the package's root. */
const modifiedAt = (path) => statSync(join(__dirname, "..", path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/**
 * Whether a build was made from the sources as they are. An installed package has no lock file, and no changes.
 * @param {string} folder
 */
function isFresh(folder) {
  const list = join(folder, SOURCE_LIST);
  if (!existsSync(list)) return false;
  if (!modifiedAt("package-lock.json")) return true;
  return Object.entries(JSON.parse(readFileSync(list, "utf8"))).every(([path, at]) => modifiedAt(path) === at);
}

module.exports = { CLIENT_BUILD, CLIENT_COMMANDS, SOURCE_LIST, isFresh, modifiedAt };
