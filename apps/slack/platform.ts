import { failWith } from "../../core/errors.ts";
import type { Platform } from "../../core/platform.ts";
import { BOT_SCOPES } from "./manifest.ts";
import { readSlackSettings } from "./settings.ts";

const advise = (setting: string) => failWith(`Check ${setting} in the app's settings`);

export const slack: Platform = {
  name: "Slack",
  async connect(hub, env) {
    const settings = readSlackSettings(env);
    if (!settings) return {};
    const { connectSlack } = await import("./front-end.ts");
    return connectSlack(hub, settings);
  },
  async check(env) {
    const settings = readSlackSettings(env);
    if (!settings) return undefined;
    const { createSlackClient } = await import("./client.ts");
    const client = createSlackClient(settings);
    const answer = await client.auth.test().catch(advise("SLACK_BOT_TOKEN, under OAuth & Permissions"));
    const granted = answer.response_metadata?.scopes;
    const missing = Object.keys(BOT_SCOPES).filter((scope) => granted && !granted.includes(scope));
    if (missing.length > 0) throw new Error(`Add these bot scopes and reinstall the app: ${missing.join(", ")}`);
    const token = settings.SLACK_APP_TOKEN;
    if (token) await client.apps.connections.open({ token }).catch(advise("SLACK_APP_TOKEN, under Basic Information"));
    return `@${answer.user} in ${answer.team}, by ${token ? "Socket Mode" : "webhooks"}`;
  },
};
