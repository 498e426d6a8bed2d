import { createModels } from "../../../core/agent/models.ts";
import { SECOND_MS } from "../../../core/clock.ts";
import { type Environment, readConfig } from "../../../core/config.ts";
import { readStoredSettings, storeSettings } from "../../../core/connections/stored-settings.ts";
import { describeError, Refusal } from "../../../core/errors.ts";
import type { Hub } from "../../../core/hub.ts";
import { environmentSecrets } from "../../../core/secrets/environment-secrets.ts";
import { github } from "../../github/platform.ts";
import { linear } from "../../linear/platform.ts";
import { slack } from "../../slack/platform.ts";

const MODEL_TIMEOUT_MS = 30 * SECOND_MS;

export const PART_NAMES = ["model", "github", "slack", "linear"] as const;
export type PartName = (typeof PART_NAMES)[number];

interface Part {
  /** Whoever sets one of these in the hub's environment has chosen to manage the whole part there. */
  credentials: string[];
  others: string[];
  /** Says whose the credentials are, or throws what to fix. Nothing if there are none. */
  check(env: Environment): Promise<string | undefined>;
}

/** Asks the model for one word. */
async function tryModel(env: Environment): Promise<string> {
  const model = await createModels(readConfig(env), env).find();
  const answer = await model.call(
    { messages: [{ role: "user", content: "Answer with the one word: ready", timestamp: 0 }] },
    { threadId: "connect", signal: AbortSignal.timeout(MODEL_TIMEOUT_MS) },
  );
  if (answer.stopReason === "error" || answer.stopReason === "aborted")
    throw new Error(`${model.name} did not answer: ${answer.errorMessage}`);
  return model.name;
}

export const PARTS: Record<PartName, Part> = {
  model: {
    credentials: ["ANTHROPIC_API_KEY", "OPENAI_API_KEY"],
    others: ["ROUSE_MODEL", "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"],
    check: tryModel,
  },
  github: {
    credentials: ["GITHUB_APP_ID", "GITHUB_PRIVATE_KEY"],
    others: ["GITHUB_WEBHOOK_SECRET", "GITHUB_CLIENT_ID", "GITHUB_CLIENT_SECRET"],
    check: github.check,
  },
  slack: {
    credentials: ["SLACK_BOT_TOKEN", "SLACK_SIGNING_SECRET", "SLACK_APP_TOKEN"],
    others: ["SLACK_CLIENT_ID", "SLACK_CLIENT_SECRET"],
    check: slack.check,
  },
  linear: {
    credentials: ["LINEAR_CLIENT_ID", "LINEAR_CLIENT_SECRET", "LINEAR_ACCESS_TOKEN"],
    others: ["LINEAR_WEBHOOK_SECRET"],
    check: linear.check,
  },
};

/** The settings that come from the process, and not from the connect page. */
export async function processSettings(hub: Hub): Promise<Environment> {
  const stored = await readStoredSettings(hub);
  return Object.fromEntries(Object.entries(hub.env).filter(([name, value]) => value !== stored[name]));
}

export const isSetByProcess = (part: PartName, own: Environment): boolean =>
  PARTS[part].credentials.some((name) => own[name]);

export async function requireEditable(hub: Hub, part: PartName): Promise<Environment> {
  const own = await processSettings(hub);
  if (isSetByProcess(part, own))
    throw new Refusal(
      "CONFLICT",
      `The hub's environment sets ${PARTS[part].credentials.filter((name) => own[name]).join(" and ")}. Change it there.`,
    );
  return own;
}

export async function requireWorking(hub: Hub, part: PartName, env: Environment): Promise<string> {
  const detail = await PARTS[part].check(env).catch((error) => {
    throw new Refusal("BAD_REQUEST", hub.masker.including(environmentSecrets(env)).mask(describeError(error)));
  });
  if (!detail) throw new Refusal("BAD_REQUEST", `There are no credentials for ${part}.`);
  return detail;
}

/** Replaces all of a part's settings, so that a new address is never sent an old key. */
export async function replacePart(hub: Hub, part: PartName, settings: Environment): Promise<void> {
  const { credentials, others } = PARTS[part];
  await storeSettings(hub, Object.fromEntries([...credentials, ...others].map((name) => [name, settings[name]])));
  await hub.reconnect();
}

/** An address that the platforms can call. They insist on TLS. */
export const publicUrlOf = ({ config }: Hub): string | undefined =>
  config.ROUSE_URL?.startsWith("https:") ? config.ROUSE_URL : undefined;
