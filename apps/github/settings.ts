import { createPrivateKey } from "node:crypto";
import { z } from "zod";
import { type Environment, readVariables } from "../../core/config.ts";

/** Takes a PEM as it is pasted: with real or escaped line breaks, or in base64. */
const privateKey = z.string().transform((given, context) => {
  const pem = (given.includes("-----") ? given : Buffer.from(given, "base64").toString()).replaceAll("\\n", "\n");
  try {
    createPrivateKey(pem);
    return pem;
  } catch {
    context.addIssue("must be the whole content of the app's .pem file, in double quotes if it is in .env");
    return z.NEVER;
  }
});

const variables = z.object({
  GITHUB_APP_ID: z.string(),
  GITHUB_PRIVATE_KEY: privateKey,
  GITHUB_WEBHOOK_SECRET: z.string().optional(),
  GITHUB_POLL_SECONDS: z.coerce.number().min(1).max(3600).default(15),
  GITHUB_API_URL: z
    .url()
    .transform((url) => url.replace(/\/+$/, ""))
    .default("https://api.github.com"),
});

export type GitHubSettings = z.infer<typeof variables>;

/** Nothing if GitHub is off. Half a set of credentials is an error. */
export function readGitHubSettings(env: Environment): GitHubSettings | undefined {
  return env.GITHUB_APP_ID || env.GITHUB_PRIVATE_KEY ? readVariables(variables, env) : undefined;
}

/** github.com has its API on another host; GitHub Enterprise has it under a path. */
export function githubWebUrl({ GITHUB_API_URL = "https://api.github.com" }: Environment): string {
  return new URL(GITHUB_API_URL).origin.replace("//api.", "//");
}
