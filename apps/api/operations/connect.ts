import { setTimeout as delay } from "node:timers/promises";
import { z } from "zod";
import { SECOND_MS } from "../../../core/clock.ts";
import { describeError, Refusal } from "../../../core/errors.ts";
import type { Hub } from "../../../core/hub.ts";
import { findLastDelivery } from "../../../core/wakes/list-deliveries.ts";
import { linearManifestUrl } from "../../linear/manifest.ts";
import { slackManifestUrl } from "../../slack/manifest.ts";
import { done, operation } from "../operation.ts";
import { appUrl } from "./connect-github.ts";
import {
  isSetByProcess,
  PART_NAMES,
  PARTS,
  type PartName,
  processSettings,
  publicUrlOf,
  replacePart,
  requireEditable,
  requireWorking,
} from "./connect-parts.ts";

const HEALTH_TIMEOUT_MS = 8 * SECOND_MS;

const part = z.enum(PART_NAMES);
const health = z.object({ state: z.enum(["off", "healthy", "failing"]), detail: z.string().nullable() });
const partState = health.extend({
  setByEnvironment: z.boolean(),
  lastDelivery: z.object({ event: z.string(), at: z.date() }).nullable(),
});

/** A call to the model costs money, so it is made only by connect.save and connect.test. */
async function nameModel({ env, models }: Hub): Promise<string | undefined> {
  const isChosen = ["ROUSE_MODEL", ...PARTS.model.credentials].some((name) => env[name]);
  return isChosen ? (await models.find()).name : undefined;
}

async function findHealth(hub: Hub, name: PartName): Promise<z.infer<typeof health>> {
  const checking = name === "model" ? nameModel(hub) : PARTS[name].check(hub.env);
  const timeout = delay(HEALTH_TIMEOUT_MS, new Error("It does not answer."), { ref: false });
  const found = await Promise.race([checking.catch((error: unknown) => new Error(describeError(error))), timeout]);
  if (found instanceof Error) return { state: "failing", detail: hub.masker.mask(found.message) };
  if (hub.frontEnds.get(name)?.isConnected?.() === false)
    return { state: "failing", detail: "The connection is down, and is being made again." };
  return { state: found ? "healthy" : "off", detail: found ?? null };
}

export const connectOperations = {
  "connect.inspect": operation(
    "admin",
    "Check the model's and each platform's connection, and give the links that create their apps",
  )
    .input(z.strictObject({ appUrl }))
    .output(
      z.object({
        publicUrl: z.string().nullable().describe("Null: Slack uses Socket Mode, and GitHub is polled"),
        parts: z.record(part, partState),
        slackManifestUrl: z.string(),
        linearManifestUrl: z.string(),
      }),
    )
    .handler(async ({ input, context: { hub } }) => {
      const own = await processSettings(hub);
      const states = PART_NAMES.map(async (name) => {
        const [found, lastDelivery] = await Promise.all([findHealth(hub, name), findLastDelivery(hub.db, name)]);
        return [name, { ...found, lastDelivery, setByEnvironment: isSetByProcess(name, own) }];
      });
      const app = {
        name: hub.config.ROUSE_HANDLE,
        publicUrl: publicUrlOf(hub),
        appUrl: hub.appUrl(input.appUrl),
      };
      return {
        publicUrl: app.publicUrl ?? null,
        parts: Object.fromEntries(await Promise.all(states)),
        slackManifestUrl: slackManifestUrl(app),
        linearManifestUrl: linearManifestUrl(app),
      };
    }),

  "connect.save": operation("admin", "Try a model's or a platform's credentials, store them encrypted, and connect")
    .input(
      z.strictObject({
        part,
        settings: z
          .record(z.string().max(100), z.string().trim().max(20_000))
          .describe("By the names of the environment variables that they stand in for"),
      }),
    )
    .output(z.object({ detail: z.string() }))
    .handler(async ({ input: { part, settings }, context: { hub } }) => {
      const known = [...PARTS[part].credentials, ...PARTS[part].others];
      if (Object.keys(settings).some((name) => !known.includes(name)))
        throw new Refusal("BAD_REQUEST", `The settings of ${part} are ${known.join(", ")}.`);
      const detail = await requireWorking(hub, part, { ...settings, ...(await requireEditable(hub, part)) });
      await replacePart(hub, part, settings);
      return { detail };
    }),

  "connect.test": operation("admin", "Try the credentials in use; the model is asked for one word")
    .input(z.strictObject({ part }))
    .output(z.object({ detail: z.string() }))
    .handler(async ({ input, context: { hub } }) => ({ detail: await requireWorking(hub, input.part, hub.env) })),

  "connect.remove": operation("admin", "Delete a model's or a platform's stored credentials")
    .input(z.strictObject({ part }))
    .output(done)
    .handler(async ({ input, context: { hub } }) => {
      await requireEditable(hub, input.part);
      await replacePart(hub, input.part, {});
      return {};
    }),
};
