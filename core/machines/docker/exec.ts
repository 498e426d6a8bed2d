import { type Duplex, finished } from "node:stream";
import type Docker from "dockerode";
import { type ExecShell, execShellOver, SHELL_COMMAND } from "../containers/exec-shell.ts";

const HEADER_BYTES = 8;
const STDOUT = 1;

/** Sorts the engine's frames by their stream. The library's own function ignores backpressure. */
function unframe({ onOutput, onErrorOutput }: ExecShell): (chunk: Buffer) => void {
  let header = Buffer.alloc(0);
  let left = 0;
  let receive = onOutput;
  return (chunk) => {
    for (let rest = chunk; rest.length > 0; ) {
      const piece = rest.subarray(0, left || HEADER_BYTES - header.length);
      rest = rest.subarray(piece.length);
      if (left > 0) {
        left -= piece.length;
        receive(piece);
        continue;
      }
      header = Buffer.concat([header, piece]);
      if (header.length < HEADER_BYTES) continue;
      receive = header[0] === STDOUT ? onOutput : onErrorOutput;
      left = header.readUInt32BE(4);
      header = Buffer.alloc(0);
    }
  };
}

/** The standard input and output of a new bash in a running container. */
export async function execShell(container: Docker.Container): Promise<Duplex> {
  const exec = await container.exec({ Cmd: SHELL_COMMAND, AttachStdin: true, AttachStdout: true, AttachStderr: true });
  const socket = await exec.start({ hijack: true, stdin: true, Detach: false, Tty: false });
  const shell = execShellOver(socket);
  finished(socket.on("data", unframe(shell)), { writable: false }, (error) => shell.onClose(error?.message));
  return shell.opened;
}
