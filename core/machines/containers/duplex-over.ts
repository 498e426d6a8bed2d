import { Duplex, finished, type Readable } from "node:stream";

export interface Sender {
  write(chunk: Buffer, done: () => void): void;
  end(done: () => void): void;
  destroy(): void;
}

/** Joins the two directions of a connection. A failure to send is not reported: the output tells the story. */
export function duplexOver(output: Readable, sender: Sender): Duplex {
  const joined = new Duplex({
    read: () => output.resume(),
    write: (chunk, _encoding, done) => sender.write(chunk, () => done()),
    final: (done) => sender.end(() => done()),
    destroy(error, done) {
      sender.destroy();
      output.destroy();
      done(error);
    },
  });
  output.on("data", (chunk) => joined.push(chunk) || output.pause());
  finished(output, { writable: false }, (error) => (error ? joined.destroy(error) : joined.push(null)));
  return joined.on("error", () => {});
}
