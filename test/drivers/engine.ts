import { randomUUID } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { readConfig } from "../../core/config.ts";
import { chooseDriver } from "../../core/machines/choose-driver.ts";
import { createFolderStore } from "../../core/store/object-store.ts";
import { peek } from "../support/spine.ts";

export const ENGINE = process.env.ROUSE_TEST_ENGINE;
if (!ENGINE) throw new Error("Run these tests with `npm run test:drivers`, which gives them an engine of their own");

export const DRIVER = ENGINE === "kubernetes" ? "kubernetes" : "docker";
export const scratchFolder = () => mkdtempSync(join(process.env.scratch, "test-"));

const { DOCKER_HOST, KUBECONFIG, ROUSE_KUBERNETES_IMAGE, ROUSE_KUBERNETES_NAMESPACE } = process.env;
export const engineEnv = {
  ROUSE_MACHINES: DRIVER,
  DOCKER_HOST,
  KUBECONFIG,
  ROUSE_KUBERNETES_IMAGE,
  ROUSE_KUBERNETES_NAMESPACE,
  ROUSE_KUBERNETES_RESERVE: "0.05",
};

export const dataDirectory = scratchFolder();

/** A new driver on this file's machines, as another process of the hub would have. */
export async function openDriver(changes = {}, folder = dataDirectory) {
  const env = { ...engineEnv, ...changes };
  const chosen = await chooseDriver(readConfig(env), env);
  await chosen.prepare(folder);
  return chosen.open({
    dataDirectory: folder,
    cacheDirectory: folder,
    objects: createFolderStore(join(folder, "objects")),
  });
}

/** A machine that is removed when the test ends. */
export async function startOne(driver, changes = {}, later = onTestFinished) {
  const spec = { id: randomUUID(), cpus: 1, memoryBytes: 2 ** 29, ...changes };
  later(() => driver.remove(spec.id));
  await driver.start(spec);
  return { spec, sh: (script) => peek(driver, spec.id, script) };
}
