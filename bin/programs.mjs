import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { installOnce } from "./install-once.mjs";
import { cacheDirectory } from "./places.mjs";

/**
 * The path of a program on PATH, in the system's sbin, or in one of `directories`.
 * @param {string} name
 * @param {string[]} [directories]
 */
export function findProgram(name, directories = []) {
  return [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin", "/sbin", ...directories]
    .map((directory) => join(directory, name))
    .find((path) => existsSync(path));
}

export const findConda = () => findProgram("micromamba") ?? findProgram("mamba") ?? findProgram("conda");

/** @param {string} spec */
const prefixOf = (spec) => join(cacheDirectory(process.env), "programs", spec.replace("=", "-"));

/**
 * Where set-up put a conda-forge package's programs; nothing if it has not, or was cut off.
 * @param {string} spec
 */
export function condaPrograms(spec) {
  return existsSync(join(prefixOf(spec), ".complete")) ? [join(prefixOf(spec), "bin")] : [];
}

/**
 * @param {string} conda
 * @param {string} spec
 */
export function installFromConda(conda, spec) {
  const prefix = prefixOf(spec);
  const options = ["--yes", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
  const isInstalled = () => condaPrograms(spec).length > 0;
  mkdirSync(join(prefix, ".."), { recursive: true });
  installOnce(`${prefix}.installing`, isInstalled, () => {
    console.error(`Installing ${spec} from conda-forge into ${prefix}`);
    rmSync(prefix, { recursive: true, force: true });
    // Progress goes to standard output. With --quiet, micromamba would not say why it failed.
    execFileSync(conda, ["create", ...options, spec], { stdio: ["ignore", "ignore", 2] });
    writeFileSync(join(prefix, ".complete"), "");
  });
  return join(prefix, "bin");
}
