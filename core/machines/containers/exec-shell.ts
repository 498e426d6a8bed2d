import { once } from "node:events";
import { type Duplex, PassThrough } from "node:stream";
import { duplexOver, type Sender } from "./duplex-over.ts";

/**
 * When an exec's process ends, Docker and Kubernetes drop whatever a slow reader has not yet taken, and report success.
 * So the process counts its output, says how much on standard error, and stays until the reader hangs up.
 * Its first word there shows that it runs: an engine accepts the connection before it has started anything.
 */
export const SHELL_COMMAND = [
  "bash",
  "-c",
  `shopt -s lastpipe; echo >&2
bash 2>/dev/null | { LC_ALL=C dd bs=64K || exit; }
echo "exit $PIPESTATUS" >&2; cat >/dev/null; exit`,
];
const REPORT = /\n(\d+) bytes?\b.*\nexit (\d+)\n$/;
const REPORT_CHARACTERS = 500;
const OPEN_TIMEOUT_MS = 30_000;

export interface ExecConnection extends Sender {
  pause(): void;
  resume(): void;
}

/** A driver tells this what comes over the connection. */
export interface ExecShell {
  onOutput(chunk: Buffer): void;
  onErrorOutput(chunk: Buffer): void;
  onClose(cause?: string): void;
  /** Its output is whole, or ends in an error. */
  opened: Promise<Duplex>;
}

/** Makes a shell of an exec of SHELL_COMMAND. With `mustSucceed`, any exit code but 0 is an error too. */
export function execShellOver(connection: ExecConnection, mustSucceed = false): ExecShell {
  const output = new PassThrough().on("drain", () => connection.resume());
  const shell = duplexOver(output, connection);
  const impatience = setTimeout(() => output.destroy(new Error("No shell opened in time")), OPEN_TIMEOUT_MS);
  let receivedBytes = 0;
  let report = "";

  function endIfWhole(): void {
    const [, bytes, exitCode] = REPORT.exec(report) ?? [];
    if (Number(bytes) !== receivedBytes) return;
    if (mustSucceed && exitCode !== "0") output.destroy(new Error(`The shell ended with exit code ${exitCode}`));
    else output.end();
    connection.destroy();
  }

  return {
    onOutput(chunk) {
      if (!output.writable) return;
      receivedBytes += chunk.length;
      if (!output.write(chunk)) connection.pause();
      endIfWhole();
    },
    onErrorOutput(chunk) {
      report = `${report}${chunk}`.slice(-REPORT_CHARACTERS);
      if (report) output.emit("greeting");
      endIfWhole();
    },
    onClose(cause) {
      if (output.writable)
        output.destroy(new Error(`The machine stopped before it answered${cause ? `: ${cause}` : ""}`));
    },
    opened: once(output, "greeting")
      .then(() => shell)
      .finally(() => clearTimeout(impatience)),
  };
}
