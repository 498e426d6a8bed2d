import type { IncomingMessage, ServerResponse } from "node:http";
import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import { dataDirectory } from "../../bin/places.mjs";
import type { User } from "../../core/access/tables.ts";
import { SECOND_MS } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { freeBytes } from "../../core/hosts/disk-use.ts";
import type { Hub } from "../../core/hub.ts";
import { metricsOf } from "../../core/metrics/metrics.ts";
import { readStoredFigures } from "../../core/metrics/stored-figures.ts";
import type { HttpRoute } from "../../core/platform.ts";

/** `route` is the prefix that matched, never the path: each distinct label is a series for good. */
export function measureRequest(hub: Hub, route: string, response: ServerResponse): void {
  const began = performance.now();
  response.on("finish", () =>
    metricsOf(hub).requestSeconds.observe(
      { route, status: response.statusCode },
      (performance.now() - began) / SECOND_MS,
    ),
  );
}

/** Begun at the first scrape, since watching the event loop costs an idle hub some processor time. */
function watchProcess(hub: Hub): Registry {
  const register = new Registry();
  collectDefaultMetrics({ register });
  new Gauge({
    name: "rouse_disk_free_bytes",
    help: "Free space under ROUSE_DATA",
    registers: [register],
    collect() {
      this.set(freeBytes(dataDirectory(hub.env)));
    },
  });
  return register;
}

/** GET /metrics, for Prometheus. */
export function metricsRoute(hub: Hub, authenticate: (hub: Hub, request: IncomingMessage) => Promise<User>): HttpRoute {
  let ofProcess: Registry | undefined;
  return async (request, response) => {
    const { role } = await authenticate(hub, request);
    if (role !== "admin") throw new Refusal("FORBIDDEN", "Metrics need an admin's token.");
    ofProcess ??= watchProcess(hub);
    const all = Registry.merge([metricsOf(hub).registry, ofProcess, await readStoredFigures(hub)]);
    const text = await all.metrics();
    response.writeHead(200, { "content-type": all.contentType }).end(text);
  };
}
