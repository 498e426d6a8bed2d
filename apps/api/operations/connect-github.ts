import { z } from "zod";
import { fromNow, HOUR_MS, SECOND_MS } from "../../../core/clock.ts";
import { Refusal } from "../../../core/errors.ts";
import type { Hub } from "../../../core/hub.ts";
import { githubManifest } from "../../github/manifest.ts";
import { githubWebUrl } from "../../github/settings.ts";
import { type Caller, operation } from "../operation.ts";
import { publicUrlOf, replacePart, requireEditable } from "./connect-parts.ts";

const CONVERSION_TIMEOUT_MS = 30 * SECOND_MS;
const PURPOSE = "github manifest";

export const appUrl = z
  .url({ protocol: /^https?$/ })
  .transform((url) => new URL(url).origin)
  .optional()
  .describe("Where the browser reaches the hub, if ROUSE_URL is not set");

const createdApp = z.object({
  id: z.number(),
  html_url: z.string(),
  pem: z.string(),
  webhook_secret: z.string().nullish(),
  client_id: z.string(),
  client_secret: z.string(),
});

/** Proves that this admin began the flow, so that nobody can plant an app of their own with a link. */
function sealState({ hub, user }: Caller): string {
  const sealed = hub.cipher.encrypt([PURPOSE, user.id, fromNow(hub.clock, HOUR_MS).getTime()].join());
  return Buffer.from(sealed, "base64").toString("base64url");
}

function isOwnState({ hub, user }: Caller, state: string): boolean {
  try {
    const [purpose, userId, expiresAt] = hub.cipher.decrypt(state).split(",");
    return purpose === PURPOSE && userId === user.id && Number(expiresAt) > hub.clock.now().getTime();
  } catch {
    return false;
  }
}

async function convertCode(hub: Hub, code: string): Promise<z.infer<typeof createdApp>> {
  const { Octokit } = await import("@octokit/rest");
  const silent = () => {};
  const anonymous = new Octokit({
    baseUrl: hub.env.GITHUB_API_URL?.replace(/\/+$/, ""),
    log: { debug: silent, info: silent, warn: silent, error: silent },
  });
  const { data } = await anonymous.apps
    .createFromManifest({ code, request: { signal: AbortSignal.timeout(CONVERSION_TIMEOUT_MS) } })
    .catch((error: Error) => {
      throw new Refusal("BAD_REQUEST", `GitHub did not hand the app over (${error.message}). Start again.`);
    });
  return createdApp.parse(data);
}

export const connectGitHubOperations = {
  "connect.beginGitHub": operation("admin", "Give the form that a browser posts to GitHub to create the hub's app")
    .input(
      z.strictObject({
        appUrl,
        name: z.string().trim().min(1).max(34).describe("Unique on GitHub"),
        organization: z
          .string()
          .trim()
          .regex(/^[\w-]{1,100}$/, "must be an organization's login")
          .optional()
          .describe("Unset: your own account"),
      }),
    )
    .output(z.object({ action: z.string(), manifest: z.string().describe("The form's one field") }))
    .handler(async ({ input: { name, organization, ...input }, context }) => {
      const { hub } = context;
      await requireEditable(hub, "github");
      const app = hub.appUrl(input.appUrl);
      const manifest = githubManifest({
        name,
        // A loopback address gets no webhook.
        url: publicUrlOf(hub) ?? "http://localhost",
        redirectUrl: `${app}/settings/connect/github`,
        setupUrl: `${app}/settings/connect`,
        callbackUrls: [`${app}/auth/callback/github`],
      });
      const owner = organization ? `/organizations/${organization}` : "";
      return {
        action: `${githubWebUrl(hub.env)}${owner}/settings/apps/new?state=${sealState(context)}`,
        manifest: JSON.stringify(manifest),
      };
    }),

  "connect.finishGitHub": operation("admin", "Fetch and store the credentials of the app that GitHub has created")
    .input(z.strictObject({ code: z.string().regex(/^[\w-]{1,200}$/), state: z.string().max(500) }))
    .output(z.object({ installUrl: z.string() }))
    .handler(async ({ input: { code, state }, context }) => {
      if (!isOwnState(context, state))
        throw new Refusal("FORBIDDEN", "You did not begin this within the last hour. Start again.");
      await requireEditable(context.hub, "github");
      const app = await convertCode(context.hub, code);
      await replacePart(context.hub, "github", {
        GITHUB_APP_ID: String(app.id),
        GITHUB_PRIVATE_KEY: app.pem,
        GITHUB_WEBHOOK_SECRET: app.webhook_secret ?? undefined,
        GITHUB_CLIENT_ID: app.client_id,
        GITHUB_CLIENT_SECRET: app.client_secret,
      });
      return { installUrl: `${app.html_url}/installations/new` };
    }),
};
