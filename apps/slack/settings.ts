import { z } from "zod";
import { type Environment, readVariables } from "../../core/config.ts";

const variables = z.object({
  SLACK_BOT_TOKEN: z.string(),
  SLACK_SIGNING_SECRET: z.string(),
  SLACK_API_URL: z.url().optional(),
});

export type SlackSettings = z.infer<typeof variables>;

/** Nothing if Slack is off. Half a set of credentials is an error. */
export function readSlackSettings(env: Environment): SlackSettings | undefined {
  return env.SLACK_BOT_TOKEN || env.SLACK_SIGNING_SECRET ? readVariables(variables, env) : undefined;
}
