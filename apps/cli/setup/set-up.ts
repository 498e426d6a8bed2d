import { execFileSync, spawnSync } from "node:child_process";
import { cacheDirectory, dataDirectory, isRoot } from "../../../bin/places.js";
import { findConda, findProgram, installFromConda } from "../../../bin/programs.js";
import { type Environment, readConfig } from "../../../core/config.ts";
import { Refusal } from "../../../core/errors.ts";
import { settleBaseImage } from "../../../core/hosts/base-images.ts";
import { findHostFault } from "../../../core/machines/local/host-faults.ts";
import { createDataFolder } from "../data-folder.ts";
import { locate, type Requirement, requirementsFor } from "./requirements.ts";

export function installCommand(missing: Requirement[]): string {
  return `sudo sh -c 'apt-get update && apt-get install -y ${missing.map(({ system }) => system).join(" ")}'`;
}

export function installFromSystem(missing: Requirement[]): void {
  const names = missing.map(({ system }) => system);
  if (!findProgram("apt-get"))
    throw new Refusal("CONFLICT", `Install these with your system's package manager: ${names.join(" ")}`);
  if (!isRoot && spawnSync("sudo", ["-n", "true"]).status !== 0) {
    throw new Refusal(
      "FORBIDDEN",
      `Rouse needs programs that only root can install. Run this, then try again:\n  ${installCommand(missing)}`,
    );
  }
  console.error(`Installing from the system's packages: ${names.join(" ")}`);
  for (const args of [["update"], ["install", "--yes", "--no-install-recommends", ...names]]) {
    const apt = ["DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=300", ...args];
    execFileSync(isRoot ? "env" : "sudo", isRoot ? apt : ["env", ...apt], { stdio: ["ignore", 2, 2] });
  }
}

export function installPrograms(env: Environment, hasMachines: boolean): void {
  const missing = requirementsFor(env, hasMachines).filter((requirement) => !locate(requirement));
  // conda-forge's servers come first: they need no root, and start no system-wide service.
  const conda = findConda();
  const fromSystem = missing.filter((requirement) => !(conda && requirement.conda));
  if (fromSystem.length > 0) installFromSystem(fromSystem);
  for (const requirement of missing) {
    if (conda && requirement.conda) installFromConda(conda, requirement.conda);
  }
}

/** Gets whatever the hub needs and this host lacks. */
export async function setUp(env: Environment, hasMachines: boolean): Promise<void> {
  installPrograms(env, hasMachines);
  if (!hasMachines) return;
  const fault = await findHostFault();
  if (fault) throw new Refusal("CONFLICT", fault);
  if (env.ROUSE_BASE_ROOTFS) createDataFolder(dataDirectory(env));
  await settleBaseImage(readConfig(env), { dataDirectory: dataDirectory(env), cacheDirectory: cacheDirectory(env) });
}
