import { z } from "zod";
import { type Environment, readVariables } from "../../core/config.ts";

const variables = z
  .object({
    SLACK_BOT_TOKEN: z.string().refine((token) => !/^(xapp|xoxp)-/.test(token), "must be the bot's token, xoxb-…"),
    SLACK_SIGNING_SECRET: z.string().optional(),
    SLACK_APP_TOKEN: z.string().startsWith("xapp-", "must be an app-level token, xapp-…").optional(),
    SLACK_API_URL: z.url({ protocol: /^https?$/ }).optional(),
  })
  .refine((settings) => settings.SLACK_SIGNING_SECRET || settings.SLACK_APP_TOKEN, {
    path: ["SLACK_SIGNING_SECRET"],
    error: "is not set. Set it for webhooks, or set SLACK_APP_TOKEN for Socket Mode",
  });

export type SlackSettings = z.infer<typeof variables>;

/** Nothing if Slack is off. Half a set of credentials is an error. */
export function readSlackSettings(env: Environment): SlackSettings | undefined {
  const isOn = env.SLACK_BOT_TOKEN || env.SLACK_SIGNING_SECRET || env.SLACK_APP_TOKEN;
  return isOn ? readVariables(variables, env) : undefined;
}
