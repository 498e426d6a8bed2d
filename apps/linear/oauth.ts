import { z } from "zod";
import { SECOND_MS } from "../../core/clock.ts";
import { LINEAR_SCOPES } from "./manifest.ts";
import type { LinearAppSettings } from "./settings.ts";

/** Less than the 10 s for which the database lets a transaction wait, since a renewal holds one open. */
const TIMEOUT_MS = 8 * SECOND_MS;

const granted = z.object({ access_token: z.string(), refresh_token: z.string().nullish(), expires_in: z.number() });
const refused = z.object({ error: z.string().regex(/^[\w ]{1,60}$/) });

export type Granted = z.infer<typeof granted>;
export type GrantRequest =
  | { grant_type: "authorization_code"; code: string; redirect_uri: string }
  | { grant_type: "refresh_token"; refresh_token: string }
  | typeof CLIENT_CREDENTIALS;

export const CLIENT_CREDENTIALS = { grant_type: "client_credentials", scope: LINEAR_SCOPES } as const;

const ADVICE: Record<GrantRequest["grant_type"], string> = {
  authorization_code: "Check LINEAR_CLIENT_SECRET, and start again with linear.authorize",
  refresh_token: "If the app was revoked, install it again with linear.authorize",
  client_credentials: "Check LINEAR_CLIENT_ID and LINEAR_CLIENT_SECRET, and install the app with linear.authorize",
};

async function exchange(settings: LinearAppSettings, request: GrantRequest): Promise<Granted | { refusal: string }> {
  const client = { client_id: settings.LINEAR_CLIENT_ID, client_secret: settings.LINEAR_CLIENT_SECRET };
  const response = await fetch(new URL("/oauth/token", settings.LINEAR_API_URL), {
    method: "POST",
    body: new URLSearchParams({ ...request, ...client }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const answer = await response.json().catch(() => undefined);
  return (
    granted.safeParse(answer).data ?? { refusal: refused.safeParse(answer).data?.error ?? `HTTP ${response.status}` }
  );
}

export async function requestToken(settings: LinearAppSettings, request: GrantRequest): Promise<Granted> {
  const answer = await exchange(settings, request);
  if ("refusal" in answer) throw new Error(`Linear gave no token (${answer.refusal}). ${ADVICE[request.grant_type]}.`);
  return answer;
}

/** Offers a token that cannot work, to see whether the client is refused first. A real one could end a running hub's. */
export async function checkClient(settings: LinearAppSettings): Promise<void> {
  const answer = await exchange(settings, { grant_type: "refresh_token", refresh_token: "none" });
  if ("refusal" in answer && /client|secret|HTTP/i.test(answer.refusal))
    throw new Error(`Check LINEAR_CLIENT_ID and LINEAR_CLIENT_SECRET: Linear answered ${answer.refusal}`);
}
