import { randomUUID } from "node:crypto";
import type { IncomingMessage, Server } from "node:http";
import type { Duplex } from "node:stream";
import { eq } from "drizzle-orm";
import type { WebSocket } from "ws";
import { z } from "zod";
import { findTokenUser } from "../../core/access/tokens.ts";
import { fromNow } from "../../core/clock.ts";
import {
  type Frame,
  fromComputer,
  HEARTBEAT_MS,
  REPLACED,
  SILENCE_MS,
  toComputer,
} from "../../core/computers/frames.ts";
import { computers } from "../../core/computers/tables.ts";
import type { Hub } from "../../core/hub.ts";
import { only } from "../../core/store/database.ts";
import { bearerToken } from "./route.ts";

/** Room for both ends of a command's output, with every byte escaped twice. */
const MAX_FRAME_BYTES = 4 * 2 ** 20;

const path = z.string().regex(/^\/\P{Cc}{0,1000}$/u);
const offer = z.object({ name: z.string().regex(/^\P{Cc}{1,100}$/u), folder: path, records: path });
const frame: z.ZodType<Frame> = z.object({
  type: z.literal("frame"),
  call: z.guid(),
  action: z.enum(["open", "data", "close"]),
  data: z.string().optional(),
});

/** Carries frames between a computer's socket and the workers, for as long as its token is good. */
function relay(hub: Hub, socket: WebSocket, id: string, token: string): void {
  const markConnected = (forMs: number) =>
    hub.db
      .update(computers)
      .set({ connectedUntil: fromNow(hub.clock, forMs) })
      .where(eq(computers.id, id));
  const resources = new DisposableStack();
  let isAlive = true;
  async function checkIn(): Promise<void> {
    const user = await findTokenUser(hub, token);
    if (!isAlive || !user) return socket.terminate();
    isAlive = false;
    socket.ping();
    await markConnected(SILENCE_MS);
  }
  resources.use(setInterval(() => checkIn().catch(() => {}), HEARTBEAT_MS));
  // With two connections for one folder, each would do what the hub asks.
  const own = randomUUID();
  let isReplaced = false;
  hub.signals.send(toComputer(id), { type: "frame", call: own, action: "replace" });
  resources.use(
    hub.signals.listen(toComputer(id), (signal) => {
      if (signal.type !== "frame" || signal.call === own) return;
      if (signal.action !== "replace") return socket.send(JSON.stringify(signal));
      isReplaced = true;
      socket.close(REPLACED);
    }),
  );
  socket.on("pong", () => {
    isAlive = true;
  });
  socket.on("message", (text) => {
    try {
      hub.signals.send(fromComputer(id), frame.parse(JSON.parse(String(text))));
    } catch {
      socket.terminate();
    }
  });
  socket.on("error", () => {});
  socket.on("close", () => {
    resources.dispose();
    if (!isReplaced) markConnected(0).catch(() => {});
  });
  socket.send(JSON.stringify({ type: "connected", id }));
}

async function accept(hub: Hub, request: IncomingMessage, connection: Duplex, head: Buffer): Promise<void> {
  const url = new URL(request.url ?? "", "http://hub");
  const token = bearerToken(request) ?? "";
  const user = await findTokenUser(hub, token);
  const offered = offer.safeParse(Object.fromEntries(url.searchParams)).data;
  if (!user || !offered)
    return void connection.end(`HTTP/1.1 ${user ? "400 Bad Request" : "401 Unauthorized"}\r\n\r\n`);

  const state = { records: offered.records, connectedUntil: fromNow(hub.clock, SILENCE_MS) };
  const target = [computers.ownerId, computers.name, computers.folder];
  const { id } = only(
    await hub.db
      .insert(computers)
      .values({ ...offered, ...state, ownerId: user.id })
      .onConflictDoUpdate({ target, set: state })
      .returning(),
  );
  const { WebSocketServer } = await import("ws");
  new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES }).handleUpgrade(
    request,
    connection,
    head,
    (socket) => relay(hub, socket, id, token),
  );
}

/** Takes the connections of `rouse connect`. Disposing ends them. */
export function acceptComputers(hub: Hub, server: Server): Disposable {
  const connections = new Set<Duplex>();
  server.on("upgrade", (request, connection, head) => {
    connections.add(connection.on("error", () => {}).on("close", () => connections.delete(connection)));
    accept(hub, request, connection, head).catch(() => connection.destroy());
  });
  return {
    [Symbol.dispose]() {
      for (const connection of connections) connection.destroy();
    },
  };
}
