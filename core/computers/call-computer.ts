import { randomUUID } from "node:crypto";
import type { Hub } from "../hub.ts";
import { type CommandRequest, type Frame, fromComputer, HEARTBEAT_MS, SILENCE_MS, toComputer } from "./frames.ts";
import type { Computer } from "./tables.ts";

const ASK_AGAIN_MS = 250;

export interface Call extends Disposable {
  send(action: Frame["action"], data?: string): void;
}

interface CallOptions {
  /** Unset: the call is a shell. */
  request?: CommandRequest;
  onFrame(frame: Frame): void;
  onSilence(error: Error): void;
}

/** Calls a computer, by way of whichever process holds its connection. */
export function callComputer(hub: Hub, computer: Computer, { request, onFrame, onSilence }: CallOptions): Call {
  const call = randomUUID();
  const send = (frame: Omit<Frame, "type" | "call">) =>
    hub.signals.send(toComputer(computer.id), { type: "frame", call, ...frame });
  const open = () => send({ action: "open", request });
  const gone = () =>
    onSilence(
      new Error(`${computer.name} is not connected. Its owner must run "rouse connect" in ${computer.folder}.`),
    );

  const resources = new DisposableStack();
  const silence = resources.use(setTimeout(gone, SILENCE_MS));
  const asking = resources.use(setInterval(open, ASK_AGAIN_MS));
  // A new connection knows nothing of the calls of the last one, but can answer a request all the same.
  if (request) resources.use(setInterval(open, HEARTBEAT_MS / 2));
  resources.use(
    hub.signals.listen(fromComputer(computer.id), (frame) => {
      if (frame.type !== "frame" || frame.call !== call) return;
      // The computer says "open" at once, and again with each heartbeat.
      silence.refresh();
      clearInterval(asking);
      onFrame(frame);
    }),
  );
  open();
  return { send: (action, data) => send({ action, data }), [Symbol.dispose]: () => resources.dispose() };
}
