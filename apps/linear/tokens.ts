import { eq } from "drizzle-orm";
import { fromNow, MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import type { Hub } from "../../core/hub.ts";
import { shared } from "../../core/shared.ts";
import { only, type Transaction } from "../../core/store/database.ts";
import { lockName } from "../../core/store/lock-name.ts";
import { CLIENT_CREDENTIALS, type GrantRequest, requestToken } from "./oauth.ts";
import type { LinearAppSettings } from "./settings.ts";
import { linearGrants } from "./tables.ts";

const RENEW_EARLY_MS = 5 * MINUTE_MS;

type Grant = typeof linearGrants.$inferSelect;

/** Gives a token to call Linear with. `rejected` is one that Linear has just refused. */
export type TokenSource = (rejected?: string) => Promise<string>;

/** Runs `work` on the app's stored grant, while no other worker can. */
function withGrant(
  hub: Hub,
  clientId: string,
  work: (tx: Transaction, stored: Grant | undefined) => Promise<Grant>,
): Promise<Grant> {
  return hub.db.transaction(async (tx) => {
    await lockName(tx, "linear grant");
    const [stored] = await tx.select().from(linearGrants).where(eq(linearGrants.clientId, clientId));
    return work(tx, stored);
  });
}

async function obtain(hub: Hub, tx: Transaction, settings: LinearAppSettings, request: GrantRequest): Promise<Grant> {
  const { access_token: access, refresh_token: refresh, expires_in: seconds } = await requestToken(settings, request);
  const grant = {
    clientId: settings.LINEAR_CLIENT_ID,
    sealedAccessToken: hub.cipher.encrypt(access),
    sealedRefreshToken: refresh ? hub.cipher.encrypt(refresh) : null,
    renewAt: fromNow(hub.clock, Math.max(seconds * SECOND_MS - RENEW_EARLY_MS, (seconds * SECOND_MS) / 2)),
  };
  const conflict = { target: linearGrants.clientId, set: grant };
  return only(await tx.insert(linearGrants).values(grant).onConflictDoUpdate(conflict).returning());
}

export async function installApp(hub: Hub, settings: LinearAppSettings, request: GrantRequest): Promise<void> {
  await withGrant(hub, settings.LINEAR_CLIENT_ID, (tx) => obtain(hub, tx, settings, request));
}

/** Each renewal ends the token before it, so all workers share one, and whoever finds it stale first renews it. */
export function createTokenSource(hub: Hub, settings: LinearAppSettings): TokenSource {
  let held: { token: string; renewAt: Date } | undefined;
  const isGood = (token: string, renewAt: Date, rejected?: string) => token !== rejected && renewAt > hub.clock.now();

  const renew = shared(async (rejected?: string) => {
    const { decrypt } = hub.cipher;
    const grant = await withGrant(hub, settings.LINEAR_CLIENT_ID, async (tx, stored) => {
      if (stored && isGood(decrypt(stored.sealedAccessToken), stored.renewAt, rejected)) return stored;
      const refresh = stored?.sealedRefreshToken && decrypt(stored.sealedRefreshToken);
      return obtain(
        hub,
        tx,
        settings,
        refresh ? { grant_type: "refresh_token", refresh_token: refresh } : CLIENT_CREDENTIALS,
      );
    });
    if (held) hub.masker.forget(held.token);
    held = { token: decrypt(grant.sealedAccessToken), renewAt: grant.renewAt };
    hub.masker.add(held.token);
    return held.token;
  });

  return async (rejected) => {
    if (held && isGood(held.token, held.renewAt, rejected)) return held.token;
    return renew(rejected);
  };
}
