import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";

export interface Loopback {
  url: string;
  server: ReturnType<typeof createServer>;
  close(): Promise<void>;
}

export async function serveOnLoopback(app: Pick<Hono, "fetch">): Promise<Loopback> {
  // The adapter's faster Request and Response would replace the ones that a hub in this process uses.
  const server = createServer(
    { keepAliveTimeout: 120_000 },
    getRequestListener(app.fetch, { overrideGlobalObjects: false }),
  );
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    server,
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}
