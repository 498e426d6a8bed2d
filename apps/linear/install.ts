import { randomBytes } from "node:crypto";
import { and, eq, gt, lte } from "drizzle-orm";
import { fromNow, MINUTE_MS } from "../../core/clock.ts";
import { describeError, Refusal } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import type { HttpRoute } from "../../core/platform.ts";
import { LINEAR_CALLBACK_PATH, LINEAR_SCOPES } from "./manifest.ts";
import type { LinearAppSettings } from "./settings.ts";
import { linearInstalls } from "./tables.ts";
import { installApp } from "./tokens.ts";

const INSTALL_MINUTES = 15;

/** Where a workspace's admin approves the app. Whoever has this address decides which workspace the hub serves. */
export async function beginInstall(hub: Hub, { LINEAR_CLIENT_ID }: LinearAppSettings, appUrl: string): Promise<string> {
  const state = randomBytes(24).toString("hex");
  const redirectUri = `${appUrl.replace(/\/+$/, "")}${LINEAR_CALLBACK_PATH}`;
  await hub.db.delete(linearInstalls).where(lte(linearInstalls.expiresAt, hub.clock.now()));
  await hub.db
    .insert(linearInstalls)
    .values({ state, redirectUri, expiresAt: fromNow(hub.clock, INSTALL_MINUTES * MINUTE_MS) });
  const asked = { client_id: LINEAR_CLIENT_ID, redirect_uri: redirectUri, response_type: "code", actor: "app" };
  return `https://linear.app/oauth/authorize?${new URLSearchParams({ ...asked, scope: LINEAR_SCOPES, state })}`;
}

export function callbackRoute(hub: Hub, settings: LinearAppSettings): HttpRoute {
  return async (request, response) => {
    const query = new URLSearchParams(request.url?.split("?")[1]);
    const state = query.get("state")?.match(/^\w+$/)?.[0] ?? "";
    const isLive = and(eq(linearInstalls.state, state), gt(linearInstalls.expiresAt, hub.clock.now()));
    const [install] = await hub.db.delete(linearInstalls).where(isLive).returning();
    if (!install)
      throw new Refusal("FORBIDDEN", "This approval is used or expired. Start again with linear.authorize.");
    const code = query.get("code");
    if (!code) throw new Refusal("FORBIDDEN", "The app was not approved in Linear. Start again with linear.authorize.");
    await installApp(hub, settings, {
      grant_type: "authorization_code",
      code,
      redirect_uri: install.redirectUri,
    }).catch((error) => Promise.reject(new Refusal("BAD_REQUEST", describeError(error))));
    response
      .writeHead(200, { "content-type": "text/plain; charset=utf-8", "cache-control": "no-store" })
      .end("Linear is connected. Mention the app on an issue, or delegate one to it.\n");
  };
}
