import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { describeError } from "../errors.ts";
import type { CommandKeeper } from "./command-keeper.ts";
import { type CommandRequest, type Frame, HEARTBEAT_MS } from "./frames.ts";

export interface CallServer {
  take(frame: Frame): void;
  /** Resolves once the requests that are open now have been answered. */
  answered(): Promise<unknown>;
  close(): void;
}

/** The side of `rouse connect`: answers the calls of one connection. Commands outlive it, to be joined again. */
export function serveCalls(commands: CommandKeeper, env: NodeJS.ProcessEnv, write: (frame: Frame) => void): CallServer {
  const shells = new Map<string, ChildProcessWithoutNullStreams>();
  const requests = new Map<string, Promise<unknown>>();
  const send = (call: string, action: Frame["action"], data?: string) => write({ type: "frame", call, action, data });

  function openShell(call: string): void {
    // The hub counts its scripts in bytes.
    const shell = spawn("bash", [], { env: { ...env, LC_ALL: "C" }, detached: true });
    shells.set(call, shell);
    shell.on("error", () => {}).stdin.on("error", () => {});
    shell.stderr.resume();
    shell.stdout
      .on("data", (bytes: Buffer) => send(call, "data", bytes.toString("base64")))
      .on("close", () => shells.delete(call) && send(call, "close"));
  }

  async function answer(call: string, request: CommandRequest): Promise<void> {
    const outcome = await commands.answer(request).then(
      (result) => ({ result }),
      (error) => ({ error: describeError(error) }),
    );
    requests.delete(call);
    send(call, "close", JSON.stringify(outcome));
  }

  function take({ call, action, data = "", request }: Frame): void {
    if (action === "data") shells.get(call)?.stdin.write(Buffer.from(data, "base64"));
    if (action === "close") shells.get(call)?.stdin.end();
    if (action !== "open") return;
    send(call, "open");
    if (shells.has(call) || requests.has(call)) return;
    if (request) requests.set(call, answer(call, request));
    else openShell(call);
  }

  const heartbeat = setInterval(() => {
    for (const call of shells.keys()) send(call, "open");
  }, HEARTBEAT_MS);
  return {
    take,
    answered: () => Promise.all(requests.values()),
    close() {
      clearInterval(heartbeat);
      for (const shell of shells.values()) shell.stdin.end();
    },
  };
}
