import { z } from "zod";
import { type Environment, readVariables } from "../../core/config.ts";

const common = z.object({
  LINEAR_WEBHOOK_SECRET: z.string(),
  LINEAR_API_URL: z.url({ protocol: /^https?$/ }).default("https://api.linear.app/graphql"),
});
const asApp = common.extend({ LINEAR_CLIENT_ID: z.string(), LINEAR_CLIENT_SECRET: z.string() });
const withToken = common.extend({
  LINEAR_ACCESS_TOKEN: z
    .string()
    .refine((token) => !token.startsWith("lin_api_"), "is a personal API key; the hub needs an app's OAuth token"),
});

export type LinearAppSettings = z.infer<typeof asApp>;
export type LinearSettings = LinearAppSettings | z.infer<typeof withToken>;

/** Nothing if Linear is off. Half a set of credentials is an error. A token wins over an app's id and secret. */
export function readLinearSettings(env: Environment): LinearSettings | undefined {
  if (env.LINEAR_ACCESS_TOKEN?.trim()) return readVariables(withToken, env);
  const isOn = env.LINEAR_CLIENT_ID || env.LINEAR_CLIENT_SECRET || env.LINEAR_WEBHOOK_SECRET;
  return isOn ? readVariables(asApp, env) : undefined;
}
