import { createServer, type Server, type ServerOptions } from "node:http";
import { MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import { CONNECT_PATH } from "../../core/computers/frames.ts";
import type { Hub } from "../../core/hub.ts";
import type { HttpRoute } from "../../core/platform.ts";
import { within } from "../../core/within.ts";
import { AUTH_PREFIX, authRoute } from "../auth/sessions.ts";
import { measureRequest, metricsRoute } from "./metrics-route.ts";
import { API_PREFIX, authenticate, operationsRoute } from "./operations-route.ts";
import { nothingHere, sendJson, toApiError } from "./route.ts";
import { webAppRoute } from "./web-app.ts";
import { playgroundRoute } from "./web-playground.ts";
import { webhookRoute } from "./webhooks.ts";

type Route = [prefix: string, route: HttpRoute];

const READY_TIMEOUT_MS = 2 * SECOND_MS;

function readyRoute(hub: Hub): HttpRoute {
  return async (_request, response) => {
    const answered = hub.db.$client`select 1`.then(
      () => true,
      () => false,
    );
    const checks = {
      database: (await within(READY_TIMEOUT_MS, answered)) ?? false,
      redis: hub.doorbell.isConnected(),
    };
    // A platform's outage is reported, and is no reason to take this process out of service.
    const platforms = Object.fromEntries(
      [...hub.frontEnds].map(([name, frontEnd]) => [name, frontEnd.isConnected?.()]),
    );
    sendJson(response, checks.database && checks.redis ? 200 : 503, JSON.stringify({ ...checks, ...platforms }));
  };
}

/** A process that only works on turns answers for its health, and nothing else. */
export function createHubServer(hub: Hub, isWeb: boolean): Server {
  const health: Route[] = [
    ["/healthz", async (_request, response) => sendJson(response, 200, '{"alive":true}')],
    ["/readyz", readyRoute(hub)],
    ["/metrics", metricsRoute(hub, authenticate)],
  ];
  const web: Route[] = [
    ["/webhooks/", webhookRoute(hub)],
    [`${API_PREFIX}/`, operationsRoute(hub)],
    [`${AUTH_PREFIX}/`, authRoute(hub)],
    ["/mcp", async (...call) => (await import("./mcp.ts")).mcpRoute(hub)(...call)],
    ["/demo/", playgroundRoute(hub)],
  ];
  const fixed = isWeb ? [...web, ...health] : health;
  const app: Route = ["/", webAppRoute(hub)];

  const options: ServerOptions = {
    // Longer than a load balancer keeps an idle connection, or it would send on one that is closing.
    keepAliveTimeout: 2 * MINUTE_MS,
    // Any other request is answered in HTTP/1.1, such as one that offers to upgrade to HTTP/2.
    shouldUpgradeCallback: ({ url }) => isWeb && url?.split("?", 1)[0] === CONNECT_PATH,
  };
  return createServer(options, async (request, response) => {
    const [path = ""] = (request.url ?? "").split("?", 1);
    try {
      const serves = ([prefix]: Route) => path.startsWith(prefix);
      // The hub's own routes change when a platform is connected.
      const [prefix, route] = fixed.find(serves) ?? (isWeb ? (hub.routes.entries().find(serves) ?? app) : []);
      if (!prefix || !route) throw nothingHere();
      measureRequest(hub, prefix, response);
      await route(request, response, path.slice(prefix.length));
    } catch (error) {
      const { status, code, message } = toApiError(hub, error);
      if (response.headersSent) response.destroy();
      else sendJson(response, status, JSON.stringify({ code, message }));
    }
  });
}
