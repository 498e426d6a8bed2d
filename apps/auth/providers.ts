import type { PlatformPerson } from "../../core/access/people.ts";
import type { Environment } from "../../core/config.ts";
import type { Hub } from "../../core/hub.ts";
import { githubWebUrl } from "../github/settings.ts";

/** A platform that people can sign in with. */
export interface SignInProvider {
  platform: "github" | "slack";
  clientId: string;
  clientSecret: string;
  authorizationUrl: string;
  tokenUrl: string;
  scopes: string[];
  /** Whose token this is, and where they stand with the connected organization or workspace. */
  identify(hub: Hub, accessToken: string): Promise<PlatformPerson>;
}

function github(env: Environment): SignInProvider | undefined {
  const { GITHUB_APP_ID, GITHUB_CLIENT_ID: clientId, GITHUB_CLIENT_SECRET: clientSecret } = env;
  if (!GITHUB_APP_ID || !clientId || !clientSecret) return undefined;
  return {
    platform: "github",
    clientId,
    clientSecret,
    authorizationUrl: `${githubWebUrl(env)}/login/oauth/authorize`,
    tokenUrl: `${githubWebUrl(env)}/login/oauth/access_token`,
    scopes: [],
    identify: async (hub, token) => (await import("./identify-github.ts")).identifyOnGitHub(hub, token),
  };
}

function slack(env: Environment): SignInProvider | undefined {
  const { SLACK_BOT_TOKEN, SLACK_CLIENT_ID: clientId, SLACK_CLIENT_SECRET: clientSecret } = env;
  if (!SLACK_BOT_TOKEN || !clientId || !clientSecret) return undefined;
  const { origin } = new URL(env.SLACK_API_URL ?? "https://slack.com");
  return {
    platform: "slack",
    clientId,
    clientSecret,
    authorizationUrl: `${origin}/openid/connect/authorize`,
    tokenUrl: `${origin}/api/openid.connect.token`,
    scopes: ["openid", "profile"],
    identify: async (hub, token) => (await import("./identify-slack.ts")).identifyOnSlack(hub, token),
  };
}

export const signInProviders = (env: Environment): SignInProvider[] =>
  [github(env), slack(env)].filter((provider) => provider !== undefined);
