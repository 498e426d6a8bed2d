import { randomUUID } from "node:crypto";
import type { Server } from "node:http";
import { type WebSocket, WebSocketServer } from "ws";

export type SocketMode = ReturnType<typeof serveSocketMode>;

/** Slack's end of Socket Mode. Nothing is kept for a hub that is away. */
export function serveSocketMode(server: Server, path: string) {
  const sockets = new WebSocketServer({ server, path });
  const quiet = new WeakSet<WebSocket>();
  const acknowledged = new Set<string>();
  const live = () => [...sockets.clients].filter((socket) => !quiet.has(socket));
  sockets.on("connection", (socket) => {
    socket.on("error", () => {});
    socket.on("message", (data) => acknowledged.add(JSON.parse(String(data)).envelope_id));
    socket.send(JSON.stringify({ type: "hello", num_connections: sockets.clients.size }));
  });
  return {
    acknowledged,
    isConnected: () => live().length > 0,
    /** Gives the envelope's id. */
    send(type: "events_api" | "interactive", payload: unknown): string {
      const id = randomUUID();
      live()[0]?.send(JSON.stringify({ type, envelope_id: id, payload, accepts_response_payload: false }));
      return id;
    },
    /** As Slack does every few hours. */
    askToReconnect(): void {
      for (const socket of live()) socket.send(JSON.stringify({ type: "disconnect", reason: "refresh_requested" }));
    },
    /** The connections stay open, and nothing more passes over them. */
    goQuiet(): void {
      for (const socket of live()) {
        quiet.add(socket);
        socket.pause();
      }
    },
    drop(): void {
      for (const socket of sockets.clients) socket.terminate();
    },
  };
}
