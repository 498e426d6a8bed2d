import { hash } from "node:crypto";
import { addAbortListener } from "node:events";
import { homedir, hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { WebSocket } from "ws";
import { CommandKeeper } from "../../../core/computers/command-keeper.ts";
import { CONNECT_PATH, type Frame, REPLACED, SILENCE_MS } from "../../../core/computers/frames.ts";
import { serveCalls } from "../../../core/computers/serve-calls.ts";
import { call, findHub } from "../hub-client.ts";
import { stopRequested } from "../stop-requested.ts";

const RECONNECT_MS = 1000;
const GOODBYE_MS = 2000;

/** By HTTP status or close code, what trying again would not mend. */
const FINAL: Record<number, string> = {
  400: "The hub refused this computer's name or folder. A name has 100 characters at most, and a path 1,000.",
  401: "The hub refused the connection. Check ROUSE_TOKEN.",
  [REPLACED]: "Another rouse connect has taken this folder over.",
};

// The agent works as the person, but not with their standing on the hub.
const env = { ...process.env, ROUSE_TOKEN: undefined };

/** Serves one connection to its end, and gives the status or the code that it ended with. */
async function serve(
  socket: WebSocket,
  commands: CommandKeeper,
  stopped: AbortSignal,
  onConnected: (id: string) => void,
): Promise<number> {
  const ended = Promise.withResolvers<number>();
  const calls = serveCalls(commands, env, (frame) => socket.send(JSON.stringify(frame)));
  using silence = setTimeout(() => socket.terminate(), SILENCE_MS);
  using _stopping = addAbortListener(stopped, async () => {
    setTimeout(() => socket.terminate(), GOODBYE_MS).unref();
    // The threads hear how their commands ended, and need not wait for this computer to come back.
    await commands.endAll();
    await calls.answered();
    socket.close();
  });
  socket
    .on("message", (text) => {
      const frame: Frame | { type: "connected"; id: string } = JSON.parse(String(text));
      if (frame.type === "connected") onConnected(frame.id);
      else if (!stopped.aborted) calls.take(frame);
    })
    .on("unexpected-response", (_request, { statusCode = 0 }) => {
      ended.resolve(statusCode);
      socket.terminate();
    })
    .on("ping", () => silence.refresh())
    .on("error", () => {})
    .on("close", ended.resolve);
  return await ended.promise.finally(calls.close);
}

export async function connect({ name = hostname() }: { name?: string }): Promise<void> {
  if (process.platform === "win32") throw new Error("rouse connect needs macOS or Linux. On Windows, run it in WSL.");
  const hub = findHub(process.env);
  const folder = process.cwd();
  const records = join(
    process.env.XDG_STATE_HOME || join(homedir(), ".local/state"),
    "rouse",
    hash("sha256", hub.url + folder).slice(0, 16),
  );
  const commands = new CommandKeeper(records, env);
  const { name: owner } = await call(hub, "users.me", {});
  const url = `${hub.url}${CONNECT_PATH}?${new URLSearchParams({ name, folder, records })}`;
  const stop = new AbortController();
  void stopRequested().then(() => stop.abort());
  let isConnected = false;
  function announce(id: string): void {
    isConnected = true;
    console.log(
      `${folder} is connected as ${id}. Threads of ${owner} that choose it run commands here, as you, until Ctrl-C:\n  rouse run "task" --computer ${id}`,
    );
  }

  await using _commands = { [Symbol.asyncDispose]: () => commands.endAll() };
  for (let isFirst = true; !stop.signal.aborted; isFirst = false) {
    await commands.tidy();
    const socket = new WebSocket(url, { headers: { authorization: `Bearer ${hub.token}` } });
    const ending = await serve(socket, commands, stop.signal, announce);
    if (FINAL[ending]) throw new Error(FINAL[ending]);
    if (isConnected && !stop.signal.aborted) console.error("The connection was lost. Trying again.");
    else if (isFirst && !stop.signal.aborted)
      console.error(
        `The hub answers, but not by WebSocket (${ending}). A proxy in front of it must pass those on. Trying again.`,
      );
    isConnected = false;
    await delay(RECONNECT_MS, undefined, { signal: stop.signal }).catch(() => {});
  }
}
