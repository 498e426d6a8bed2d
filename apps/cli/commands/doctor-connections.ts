import { createModels } from "../../../core/agent/models.ts";
import type { Config } from "../../../core/config.ts";
import { failWith } from "../../../core/errors.ts";
import { PARTS, type PartName } from "../../api/operations/connect-parts.ts";
import { call, findHub, type HubAddress, HubError } from "../hub-client.ts";
import { platforms } from "../parts.ts";
import type { Check } from "./doctor-check.ts";

const { env } = process;
const THROUGH_HUB = "(tried by the running hub)";

async function greetHub() {
  try {
    const hub = findHub(env);
    return { hub, user: await call(hub, "users.me", {}) };
  } catch (cause) {
    // A hub on this host that has not been started is no fault.
    if (env.ROUSE_URL || cause instanceof HubError) throw new Error("Check ROUSE_URL and ROUSE_TOKEN", { cause });
    return undefined;
  }
}

async function checkModel(config: Config, running: Promise<HubAddress | undefined>): Promise<string> {
  const finding = createModels(config, env).find();
  const hub = await finding.then(
    () => undefined,
    () => running,
  );
  if (hub) return `${(await call(hub, "connect.test", { part: "model" })).detail} answered ${THROUGH_HUB}`;
  const { name, credentialsHint } = await finding;
  await PARTS.model.check(env).catch(failWith(`Check ${credentialsHint} and ROUSE_MODEL`));
  return `${name} answered`;
}

/**
 * What this shell has no credentials for is tried by the running hub, which may have them from its own environment or
 * from the connect page. Only an admin may ask it.
 */
export function connectionChecks(config: Config): Check[] {
  const greeted = greetHub();
  const running = greeted.then(
    (found) => (found?.user.role === "admin" ? found.hub : undefined),
    () => undefined,
  );
  let inspected: ReturnType<typeof inspect> | undefined;
  const inspect = () => running.then((hub) => hub && call(hub, "connect.inspect", {}));
  async function askHub(platform: string): Promise<string | undefined> {
    inspected ??= inspect();
    const { state, detail } = (await inspected)?.parts[platform.toLowerCase() as PartName] ?? {};
    if (state === "failing") throw new Error(`${detail} ${THROUGH_HUB}`);
    return state === "healthy" ? `${detail} ${THROUGH_HUB}` : undefined;
  }
  return [
    ["Model", () => checkModel(config, running)],
    ...platforms.map(({ name, check }): Check => [name, async () => (await check(env)) ?? askHub(name)]),
    ["Running hub", () => greeted.then((found) => found && `${found.hub.url}, as ${found.user.name}`)],
  ];
}
