import type { IncomingMessage } from "node:http";
import { LRUCache } from "lru-cache";
import { findActiveUser } from "../../core/access/require-user.ts";
import type { User } from "../../core/access/tables.ts";
import { Refusal } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import type { HttpRoute } from "../../core/platform.ts";
import { readBody } from "../api/read-body.ts";
import { nothingHere, sendJson } from "../api/route.ts";
import { playgrounds } from "../api/web-playground.ts";
import type { Auth } from "./create-auth.ts";
import { signInProviders } from "./providers.ts";

export const AUTH_PREFIX = "/auth";
const MAX_BODY_BYTES = 2 ** 20;
/** The library has many more endpoints, for things that the hub does its own way. */
const ENDPOINTS = /^(sign-in\/(link|social)|callback\/(github|slack)|sign-out|get-session)$/;

/** By the hub's settings, which are a new object after each change, and then by the app's address. */
const instances = new WeakMap<Hub["env"], LRUCache<string, Auth>>();

function appOrigin(hub: Hub, { headers }: IncomingMessage): string {
  const origin = URL.parse(hub.config.ROUSE_URL ?? `http://${headers.host}`)?.origin;
  if (!origin) throw new Refusal("BAD_REQUEST", "The request names no host.");
  return origin;
}

/** The library is loaded when a browser first needs it. */
function authFor(hub: Hub, request: IncomingMessage): Promise<Auth> {
  const byOrigin =
    instances.get(hub.env) ??
    new LRUCache<string, Auth>({
      max: 8,
      fetchMethod: async (origin) => (await import("./create-auth.ts")).createAuth(hub, `${origin}${AUTH_PREFIX}`),
    });
  instances.set(hub.env, byOrigin);
  return byOrigin.forceFetch(appOrigin(hub, request));
}

/** A browser sends the cookie from any page of the same site, so what can change something must come from the app. */
function requireOwnPage(hub: Hub, request: IncomingMessage): void {
  if (request.method === "GET" || request.method === "HEAD") return;
  const own = appOrigin(hub, request);
  if (request.headers.origin !== own)
    throw new Refusal("FORBIDDEN", `Open the app at ${own}, or set ROUSE_URL to the address that you use.`);
}

const headersOf = ({ headersDistinct }: IncomingMessage): Headers =>
  new Headers(Object.entries(headersDistinct).flatMap(([name, values = []]) => values.map((value) => [name, value])));

export async function findSignedInUser(hub: Hub, request: IncomingMessage): Promise<User | undefined> {
  if (!request.headers.cookie?.includes(".session_token=")) return undefined;
  const auth = await authFor(hub, request);
  // The app renews its session through get-session, whose answer can carry the new cookie.
  const session = await auth.api.getSession({ headers: headersOf(request), query: { disableRefresh: true } });
  if (!session) return undefined;
  requireOwnPage(hub, request);
  return findActiveUser(hub.db, session.user.hubUserId);
}

export function authRoute(hub: Hub): HttpRoute {
  return async (request, response, endpoint) => {
    if (endpoint === "options") {
      const providers = signInProviders(hub.env).map(({ platform }) => platform);
      return sendJson(response, 200, JSON.stringify({ providers, hasPlayground: playgrounds.has(hub) }));
    }
    if (!ENDPOINTS.test(endpoint)) throw nothingHere();
    requireOwnPage(hub, request);
    const body = request.method === "POST" ? (await readBody(request, MAX_BODY_BYTES)).toString() : undefined;
    const auth = await authFor(hub, request);
    const answer = await auth.handler(
      new Request(`${appOrigin(hub, request)}${request.url}`, {
        method: request.method,
        headers: headersOf(request),
        body,
      }),
    );
    response.setHeaders(answer.headers).setHeader("cache-control", "no-store");
    response.writeHead(answer.status).end(await answer.text());
  };
}
