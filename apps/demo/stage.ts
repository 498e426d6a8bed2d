import { randomBytes } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cacheDirectory } from "../../bin/places.mjs";
import type { Clock } from "../../core/clock.ts";
import { type Environment, readConfig } from "../../core/config.ts";
import { chooseDriver } from "../../core/machines/choose-driver.ts";
import { removeOwnedTree } from "../../core/machines/local/identity.ts";
import { createFolderStore } from "../../core/store/object-store.ts";
import { startGitHubSimulator } from "./simulators/github/simulator.ts";
import { startLinearSimulator } from "./simulators/linear/simulator.ts";
import { startModelSimulator } from "./simulators/model/simulator.ts";
import { startSlackSimulator } from "./simulators/slack/simulator.ts";

export interface StageOptions {
  clock?: Clock;
  hasRateLimits?: boolean;
  model?: Parameters<typeof startModelSimulator>[0];
}

export type Stage = Awaited<ReturnType<typeof setStage>>;

/** The simulated platforms and model, a scratch data folder, and the settings that point a hub at them and nowhere else. */
export async function setStage(options: StageOptions = {}) {
  const folder = await mkdtemp(join(tmpdir(), "rouse-"));
  const [slack, github, linear, model] = await Promise.all([
    startSlackSimulator(options),
    startGitHubSimulator(join(folder, "github"), options),
    startLinearSimulator(options),
    startModelSimulator(options.model),
  ]);
  const token = `rouse_${randomBytes(16).toString("hex")}`;
  const places = { dataDirectory: join(folder, "data"), cacheDirectory: cacheDirectory(process.env) };
  const env: Environment = {
    DOCKER_HOST: process.env.DOCKER_HOST,
    XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR,
    PORT: "0",
    ROUSE_DATA: places.dataDirectory,
    ROUSE_CACHE: places.cacheDirectory,
    ROUSE_TOKEN: token,
    ROUSE_LOG_LEVEL: "error",
    ...slack.env,
    ...github.env,
    ...linear.env,
    ...model.env,
  };
  return {
    folder,
    token,
    env,
    slack,
    github,
    linear,
    model,
    sendWebhooksTo(hubUrl: string): void {
      slack.webhook.url = `${hubUrl}/webhooks/slack`;
      github.webhook.url = `${hubUrl}/webhooks/github`;
      linear.webhook.url = `${hubUrl}/webhooks/linear`;
    },
    /** Call once the hub has stopped. Machines outlive it, so they are ended here. */
    async strike(): Promise<void> {
      const driver = await chooseDriver(readConfig(env), env);
      const machines = driver.open({
        ...places,
        objects: createFolderStore(join(places.dataDirectory, "objects")),
      });
      const isLocal = driver.name === "local";
      const ending = (await machines.list()).map((id) => (isLocal ? machines.sleep(id) : machines.remove(id)));
      await Promise.all([...ending, slack.close(), github.close(), linear.close(), model.close()]);
      await (isLocal ? removeOwnedTree(folder) : rm(folder, { recursive: true }));
    },
  };
}
