import { createServer, type Server } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import { API_PREFIX, operationsRoute } from "./operations-route.ts";
import { type Route, sendJson, toApiError } from "./route.ts";
import { webhookRoute } from "./webhooks.ts";

const READY_TIMEOUT_MS = 2 * SECOND_MS;

function readyRoute(hub: Hub): Route {
  return async (_request, response) => {
    const answered = hub.db.$client`select 1`.then(
      () => true,
      () => false,
    );
    const checks = {
      database: await Promise.race([answered, delay(READY_TIMEOUT_MS, false, { ref: false })]),
      redis: hub.doorbell.isConnected(),
    };
    sendJson(response, checks.database && checks.redis ? 200 : 503, JSON.stringify(checks));
  };
}

function findRoute(routes: Iterable<[prefix: string, route: Route]>, path: string): [string, Route] | undefined {
  return Iterator.from(routes).find(([prefix]) => path.startsWith(prefix));
}

/** A process that only works on turns answers for its health, and nothing else. */
export function createHubServer(hub: Hub & { routes?: Map<string, Route> }, isWeb: boolean): Server {
  const routes: [prefix: string, route: Route][] = [
    ["/healthz", async (_request, response) => sendJson(response, 200, '{"alive":true}')],
    ["/readyz", readyRoute(hub)],
  ];
  if (isWeb) routes.unshift(["/webhooks/", webhookRoute(hub)], [`${API_PREFIX}/`, operationsRoute(hub)]);

  // Longer than a load balancer keeps an idle connection, or it would send on one that is closing.
  return createServer({ keepAliveTimeout: 2 * MINUTE_MS }, async (request, response) => {
    const [path = ""] = (request.url ?? "").split("?", 1);
    try {
      const [prefix, route] = findRoute(routes, path) ?? (isWeb ? findRoute(hub.routes ?? [], path) : undefined) ?? [];
      if (!prefix || !route) throw new Refusal("NOT_FOUND", "There is nothing at this path.");
      await route(request, response, path.slice(prefix.length));
    } catch (error) {
      const { status, code, message } = toApiError(hub, error);
      if (response.headersSent) response.destroy();
      else sendJson(response, status, JSON.stringify({ code, message }));
    }
  });
}
