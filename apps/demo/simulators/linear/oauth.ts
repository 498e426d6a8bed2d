import { randomBytes } from "node:crypto";
import type { Handler } from "hono";
import { type Clock, DAY_MS, MINUTE_MS, SECOND_MS } from "../../../../core/clock.ts";

const REPLAY_MS = 30 * MINUTE_MS;

const secret = (prefix = ""): string => prefix + randomBytes(20).toString("hex");

/** One OAuth application. Each new token ends the one before. */
export function createOAuth(clock: Clock) {
  const client = { id: secret(), secret: secret() };
  /** The grant type of every token given. */
  const granted: string[] = [];
  const codes = new Map<string, string>();
  let current: { access: string; refresh?: string; expiresAt: number } | undefined;
  let replaced: { refresh: string; until: number } | undefined;

  function issue(type: string) {
    const hasRefresh = type !== "client_credentials";
    const expiresAt = clock.now().getTime() + (hasRefresh ? DAY_MS : 30 * DAY_MS);
    current = { access: secret("lin_oauth_"), refresh: hasRefresh ? secret() : undefined, expiresAt };
    granted.push(type);
    return current;
  }

  function grant({ grant_type: type = "", code = "", redirect_uri, refresh_token: refresh }: Record<string, string>) {
    const now = clock.now().getTime();
    if (type === "client_credentials") return issue(type);
    if (type === "authorization_code") return codes.get(code) === redirect_uri && codes.delete(code) && issue(type);
    if (!refresh) return undefined;
    // An answer that was lost can be asked for again.
    if (refresh === replaced?.refresh && now < replaced.until) return current;
    if (refresh !== current?.refresh) return undefined;
    replaced = { refresh, until: now + REPLAY_MS };
    return issue(type);
  }

  const tokenEndpoint: Handler = async (context) => {
    const form = Object.fromEntries(new URLSearchParams(await context.req.text()));
    if (form.client_id !== client.id || form.client_secret !== client.secret)
      return context.json({ error: "invalid_client" }, 400);
    const token = grant(form);
    if (!token) return context.json({ error: "invalid_grant" }, 400);
    const seconds = Math.floor((token.expiresAt - clock.now().getTime()) / SECOND_MS);
    return context.json({
      token_type: "Bearer",
      access_token: token.access,
      refresh_token: token.refresh,
      expires_in: seconds,
    });
  };

  return {
    client,
    granted,
    tokenEndpoint,
    accessToken: (): string => (current ?? issue("client_credentials")).access,
    accepts: (authorization: string | undefined): boolean =>
      current !== undefined &&
      authorization === `Bearer ${current.access}` &&
      clock.now().getTime() < current.expiresAt,
    /** Ends the access token before its time. */
    expire(): void {
      if (current) current.expiresAt = 0;
    },
    /** Plays an admin who approves the app, and gives the address that their browser is sent to. */
    approve(authorizeUrl: string): string {
      const {
        redirect_uri: redirectUri = "",
        state = "",
        actor,
        client_id,
      } = Object.fromEntries(new URL(authorizeUrl).searchParams);
      if (actor !== "app" || client_id !== client.id) throw new Error("That is no request to install this app");
      const code = secret();
      codes.set(code, redirectUri);
      return `${redirectUri}?${new URLSearchParams({ code, state })}`;
    },
  };
}
