import { type Duplex, Transform } from "node:stream";
import type Docker from "dockerode";
import { duplexOver } from "../containers/duplex-over.ts";

const HEADER_BYTES = 8;

/** Strips the engine's frame headers. The library's own function ignores backpressure. */
function unframe(): Transform {
  let header = Buffer.alloc(0);
  let left = 0;
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      for (let rest = chunk; rest.length > 0; ) {
        const piece = rest.subarray(0, left || HEADER_BYTES - header.length);
        rest = rest.subarray(piece.length);
        if (left > 0) {
          left -= piece.length;
          this.push(piece);
          continue;
        }
        header = Buffer.concat([header, piece]);
        if (header.length === HEADER_BYTES) [left, header] = [header.readUInt32BE(4), Buffer.alloc(0)];
      }
      done();
    },
  });
}

/** The standard input and output of a new bash in a running container. */
export async function execShell(container: Docker.Container): Promise<Duplex> {
  const exec = await container.exec({ Cmd: ["bash"], AttachStdin: true, AttachStdout: true });
  const socket = await exec.start({ hijack: true, stdin: true, Detach: false, Tty: false });
  const output = unframe();
  socket.on("error", () => output.end()).pipe(output);
  return duplexOver(output, {
    write: (chunk, done) => socket.write(chunk, done),
    end: (done) => socket.end(done),
    destroy: () => socket.destroy(),
  });
}
