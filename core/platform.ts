import type { IncomingMessage, ServerResponse } from "node:http";
import type { Tool } from "./agent/tool.ts";
import type { Environment } from "./config.ts";
import type { CodeHost } from "./git/code-host.ts";
import type { Hub } from "./hub.ts";
import type { Job } from "./store/jobs.ts";
import type { FrontEnd } from "./wakes/front-end.ts";

/** `rest` is the path after the prefix that the route is served under. */
export type HttpRoute = (request: IncomingMessage, response: ServerResponse, rest: string) => Promise<void>;

/** What a connected platform adds to the hub. */
export interface Connection {
  frontEnd?: FrontEnd;
  codeHost?: CodeHost;
  tools?: Tool[];
  jobs?: Job[];
  /** By path prefix. */
  routes?: Record<string, HttpRoute>;
  /** Opens a lasting connection, in a process that takes deliveries. The function returned closes it. */
  listen?(): Promise<() => Promise<void>>;
}

export interface Platform {
  name: string;
  /** Adds nothing if the platform has no credentials, and loads its SDK only if it has. */
  connect(hub: Hub, env: Environment): Promise<Connection>;
  /** Tries the credentials and says whose they are, or throws what to fix. Nothing if the platform is off. */
  check(env: Environment): Promise<string | undefined>;
}
