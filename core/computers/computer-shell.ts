import { randomUUID } from "node:crypto";
import { Duplex } from "node:stream";
import type { Hub } from "../hub.ts";
import { type Frame, fromComputer, HEARTBEAT_MS, toComputer } from "./frames.ts";
import type { Computer } from "./tables.ts";

const ASK_AGAIN_MS = 250;
/** A computer that has just lost its connection gets this long to come back. */
const SILENCE_MS = 3 * HEARTBEAT_MS;

/** A bash on someone's computer, by way of whichever process holds its connection. */
export async function openComputerShell(hub: Hub, computer: Computer): Promise<Duplex> {
  const id = randomUUID();
  const send = (action: Frame["action"], data?: string) =>
    hub.signals.send(toComputer(computer.id), { type: "frame", shell: id, action, data });
  const resources = new DisposableStack();
  const opened = Promise.withResolvers<void>();
  const shell = new Duplex({
    read() {},
    write(chunk: Buffer, _encoding, written) {
      send("data", chunk.toString("base64"));
      written();
    },
    destroy(error, destroyed) {
      resources.dispose();
      send("close");
      destroyed(error);
    },
  }).on("error", opened.reject);

  const gone = () =>
    shell.destroy(
      new Error(`${computer.name} is not connected. Its owner must run "rouse connect" in ${computer.folder}.`),
    );
  const silence = resources.use(setTimeout(gone, SILENCE_MS));
  const asking = resources.use(setInterval(send, ASK_AGAIN_MS, "open"));
  resources.use(
    hub.signals.listen(fromComputer(computer.id), (frame) => {
      if (frame.type !== "frame" || frame.shell !== id) return;
      // The computer says "open" at once, and again with each heartbeat.
      silence.refresh();
      clearInterval(asking);
      opened.resolve();
      if (frame.action === "data") shell.push(Buffer.from(frame.data ?? "", "base64"));
      if (frame.action === "close") shell.push(null);
    }),
  );
  send("open");
  await opened.promise;
  return shell;
}
