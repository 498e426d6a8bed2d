import { randomBytes } from "node:crypto";
import { drizzleAdapter } from "@better-auth/drizzle-adapter";
import type { BetterAuthPlugin } from "better-auth";
import { APIError, createAuthEndpoint } from "better-auth/api";
import { setSessionCookie } from "better-auth/cookies";
import { betterAuth } from "better-auth/minimal";
import { type GenericOAuthConfig, genericOAuth } from "better-auth/plugins/generic-oauth";
import { z } from "zod";
import { lockAccount } from "../../core/access/link/account.ts";
import { findCommander } from "../../core/access/people.ts";
import { redeemSignInLink } from "../../core/access/sign-in-links.ts";
import { DAY_MS, SECOND_MS } from "../../core/clock.ts";
import type { Hub } from "../../core/hub.ts";
import { inChange } from "../../core/store/change.ts";
import { only } from "../../core/store/database.ts";
import { type SignInProvider, signInProviders } from "./providers.ts";
import { admit } from "./stand-ins.ts";
import { authAccounts, authKeys, authSessions, authUsers, authVerifications } from "./tables.ts";

export type Auth = Awaited<ReturnType<typeof createAuth>>;

const SESSION_MS = 30 * DAY_MS;

async function keepSigningKey({ db, cipher }: Hub): Promise<string> {
  await db
    .insert(authKeys)
    .values({ name: "cookies", sealed: cipher.encrypt(randomBytes(32).toString("hex")) })
    .onConflictDoNothing();
  return cipher.decrypt(only(await db.select().from(authKeys)).sealed);
}

function linkPlugin(hub: Hub) {
  const body = z.object({ secret: z.string().max(200) });
  const signInLink = createAuthEndpoint("/sign-in/link", { method: "POST", body }, async (call) => {
    const holder = await redeemSignInLink(hub, call.body.secret);
    if (!holder) throw new APIError("UNAUTHORIZED", { message: "This link has been used, or has expired." });
    const user = await inChange(hub, (change) => admit(change, holder));
    await setSessionCookie(call, { user, session: await call.context.internalAdapter.createSession(user.id) });
    return call.json({});
  });
  return { id: "sign-in-link", endpoints: { signInLink } } satisfies BetterAuthPlugin;
}

function toOAuth(hub: Hub, { platform, identify, ...client }: SignInProvider): GenericOAuthConfig {
  return {
    ...client,
    providerId: platform,
    pkce: platform === "github",
    disableSignUp: true,
    async getUserInfo({ accessToken = "" }) {
      const person = await identify(hub, accessToken);
      const standIn = await inChange(hub, async (change) => {
        // Otherwise an account that is being unlinked could get a new stand-in for its former user.
        await lockAccount(change.tx, person);
        const user = await findCommander(change, person);
        return user && admit(change, user, person);
      });
      return standIn ? { id: person.externalId, name: standIn.name, email: standIn.email, emailVerified: true } : null;
    },
  };
}

export async function createAuth(hub: Hub, baseUrl: string) {
  const { origin, pathname, port, protocol } = new URL(baseUrl);
  const forgetTokens = async () => ({ data: { accessToken: null, refreshToken: null, idToken: null } });
  return betterAuth({
    baseURL: origin,
    basePath: pathname,
    secret: await keepSigningKey(hub),
    database: drizzleAdapter(hub.db, {
      provider: "pg",
      schema: { user: authUsers, session: authSessions, account: authAccounts, verification: authVerifications },
    }),
    user: { additionalFields: { hubUserId: { type: "string", required: true, input: false } } },
    session: { expiresIn: SESSION_MS / SECOND_MS },
    // A person's platform token has done its work once it has said who they are.
    account: { updateAccountOnSignIn: false },
    databaseHooks: { account: { create: { before: forgetTokens } } },
    plugins: [
      linkPlugin(hub),
      genericOAuth({ config: signInProviders(hub.env).map((provider) => toOAuth(hub, provider)) }),
    ],
    onAPIError: { errorURL: "/sign-in" },
    // There is no password to guess, and behind a proxy everyone would share one allowance.
    rateLimit: { enabled: false },
    telemetry: { enabled: false },
    logger: { log: (_level, message, cause) => hub.log.warn({ err: cause }, `Sign-in: ${message}`) },
    advanced: {
      // Cookies ignore ports, and a demo may run beside a real hub.
      cookiePrefix: `rouse${port}`,
      useSecureCookies: protocol === "https:",
      disableOriginCheck: false,
      disableCSRFCheck: false,
    },
  });
}
