import type { Run } from "../machines/command-runner.ts";

/** Each may be asked again, to the same effect. */
export type CommandRequest =
  ({ do: "start"; script: string } & Pick<Run, "id" | "directory" | "timeoutMs">) | { do: "join" | "kill"; id: string };

/** One step of a call, on its way between a worker and a computer. A call is a shell, or one request and its answer. */
export interface Frame {
  type: "frame";
  call: string;
  /** `replace` goes no further than the relays: it says that the computer has a newer connection. */
  action: "open" | "data" | "close" | "replace";
  /** A shell's bytes in base64 or, with `close`, an answer in JSON. */
  data?: string;
  request?: CommandRequest;
}

export const CONNECT_PATH = "/computers/connect";
export const HEARTBEAT_MS = 5000;
/** Either side gives the other up after this long. It lets a computer that lost its connection come back. */
export const SILENCE_MS = 3 * HEARTBEAT_MS;
/** The WebSocket close code for a connection that a newer one has replaced. */
export const REPLACED = 4000;

/** The signal channels that carry frames to a computer, and back. */
export const toComputer = (id: string): string => `to-computer:${id}`;
export const fromComputer = (id: string): string => `from-computer:${id}`;
