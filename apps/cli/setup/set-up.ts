import { execFileSync, spawnSync } from "node:child_process";
import { cacheDirectory, isRoot, placesOf } from "../../../bin/places.mjs";
import { findConda, findProgram, installFromConda } from "../../../bin/programs.mjs";
import { type Config, type Environment, readConfig } from "../../../core/config.ts";
import { Refusal } from "../../../core/errors.ts";
import { dropOutdatedImage, useOwnImage } from "../../../core/hosts/base-images.ts";
import { type ChosenDriver, chooseDriver } from "../../../core/machines/choose-driver.ts";
import type { DriverName } from "../../../core/machines/containers/settings.ts";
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

export function installPrograms(env: Environment, driver?: DriverName): void {
  const missing = requirementsFor(env, driver).filter((requirement) => !locate(requirement));
  // conda-forge's servers come first: they need no root, and start no system-wide service.
  const conda = findConda();
  const fromSystem = missing.filter((requirement) => !(conda && requirement.conda));
  if (fromSystem.length > 0) installFromSystem(fromSystem);
  for (const requirement of missing) {
    if (conda && requirement.conda) installFromConda(conda, requirement.conda);
  }
}

async function prepareDriver(driver: ChosenDriver, config: Config, env: Environment): Promise<void> {
  const places = placesOf(env);
  if (driver.name !== "local") return driver.prepare(places.cacheDirectory);
  if (!config.ROUSE_BASE_ROOTFS) return driver.prepare(places.cacheDirectory).then(() => dropOutdatedImage(places));
  const fault = await findHostFault();
  if (fault) throw new Refusal("CONFLICT", fault);
  createDataFolder(places.dataDirectory);
  await useOwnImage(places, config.ROUSE_BASE_ROOTFS);
}

/** Gets whatever the hub needs and this host lacks. */
export async function setUp(env: Environment, hasMachines: boolean): Promise<void> {
  const config = readConfig(env);
  const driver = hasMachines ? await chooseDriver(config, env) : undefined;
  installPrograms(env, driver?.name);
  if (driver) await prepareDriver(driver, config, env);
}

/** The same for a hub in a scratch folder. It shares the host's cache, and leaves the host's own hub alone. */
export async function setUpForScratchHub(): Promise<void> {
  const { DOCKER_HOST, XDG_RUNTIME_DIR } = process.env;
  const driver = await chooseDriver(readConfig({}), { DOCKER_HOST, XDG_RUNTIME_DIR });
  installPrograms({}, driver.name);
  await driver.prepare(cacheDirectory(process.env));
}
