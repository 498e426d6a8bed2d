import type { Platform } from "../../core/platform.ts";
import { readSlackSettings } from "./settings.ts";

const NEEDED_SCOPES = [
  "app_mentions:read",
  "chat:write",
  "channels:history",
  "im:history",
  "reactions:write",
  "users:read",
];

export const slack: Platform = {
  name: "Slack",
  async connect(hub, env) {
    const settings = readSlackSettings(env);
    if (!settings) return {};
    const { createSlackFrontEnd } = await import("./front-end.ts");
    return { frontEnd: createSlackFrontEnd(hub, settings) };
  },
  async check(env) {
    const settings = readSlackSettings(env);
    if (!settings) return undefined;
    const { createSlackClient } = await import("./client.ts");
    const answer = await createSlackClient(settings)
      .auth.test()
      .catch((cause) =>
        Promise.reject(new Error("Check SLACK_BOT_TOKEN, under OAuth & Permissions in the app's settings", { cause })),
      );
    const granted = answer.response_metadata?.scopes;
    const missing = NEEDED_SCOPES.filter((scope) => granted && !granted.includes(scope));
    if (missing.length > 0) throw new Error(`Add these bot scopes and reinstall the app: ${missing.join(", ")}`);
    return `@${answer.user} in ${answer.team}`;
  },
};
