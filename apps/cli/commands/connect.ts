import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { hash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { WebSocket } from "ws";
import { CONNECT_PATH, type Frame, HEARTBEAT_MS } from "../../../core/computers/frames.ts";
import { call, findHub } from "../hub-client.ts";

const RECONNECT_MS = 1000;

/** Runs the shells that the hub asks for, until the socket closes. Commands carry on, to be joined again. */
function serveShells(socket: WebSocket, onConnected: (id: string) => void): Promise<void> {
  const shells = new Map<string, ChildProcessWithoutNullStreams>();
  const send = (shell: string, action: Frame["action"], data?: string) =>
    socket.send(JSON.stringify({ type: "frame", shell, action, data }));
  // The agent works as the person, but not with their standing on the hub.
  const env = { ...process.env, ROUSE_TOKEN: undefined };

  function open(id: string): void {
    const shell = spawn("bash", [], { env, detached: true });
    shells.set(id, shell);
    shell.stdin.on("error", () => {});
    shell.stderr.resume();
    shell.stdout
      .on("data", (bytes: Buffer) => send(id, "data", bytes.toString("base64")))
      .on("close", () => shells.delete(id) && send(id, "close"));
    send(id, "open");
  }

  socket.on("message", (text) => {
    const frame: Frame | { type: "connected"; id: string } = JSON.parse(String(text));
    if (frame.type === "connected") return onConnected(frame.id);
    const shell = shells.get(frame.shell);
    if (frame.action === "open") return shell ? send(frame.shell, "open") : open(frame.shell);
    if (frame.action === "data") shell?.stdin.write(Buffer.from(frame.data ?? "", "base64"));
    else shell?.stdin.end();
  });
  const heartbeat = setInterval(() => {
    for (const id of shells.keys()) send(id, "open");
  }, HEARTBEAT_MS);
  const silence = setTimeout(() => socket.terminate(), 3 * HEARTBEAT_MS);
  socket.on("ping", () => silence.refresh()).on("error", () => {});
  return new Promise((resolve) => {
    socket.on("close", () => {
      clearInterval(heartbeat);
      clearTimeout(silence);
      for (const shell of shells.values()) shell.stdin.end();
      resolve();
    });
  });
}

export async function connect({ name = hostname() }: { name?: string }): Promise<void> {
  if (process.platform !== "linux") throw new Error("rouse connect needs Linux.");
  const hub = findHub(process.env);
  const folder = process.cwd();
  const records = join(
    process.env.XDG_STATE_HOME || join(homedir(), ".local/state"),
    "rouse",
    hash("sha256", hub.url + folder).slice(0, 16),
  );
  mkdirSync(records, { recursive: true, mode: 0o700 });
  const { name: owner } = await call(hub, "users.me", {});
  const url = `${hub.url}${CONNECT_PATH}?${new URLSearchParams({ name, folder, records })}`;
  const announce = (id: string) =>
    console.log(
      `${folder} is connected as ${id}. Threads of ${owner} that choose it run commands here, as you:\n  rouse run "task" --computer ${id}`,
    );

  for (let isRefused = false; !isRefused; await delay(RECONNECT_MS)) {
    const socket = new WebSocket(url, { headers: { authorization: `Bearer ${hub.token}` } });
    socket.on("unexpected-response", (_request, { statusCode }) => {
      isRefused = statusCode === 401 || statusCode === 400;
      socket.terminate();
    });
    await serveShells(socket, announce);
  }
  throw new Error("The hub refused the connection. Check ROUSE_TOKEN.");
}
