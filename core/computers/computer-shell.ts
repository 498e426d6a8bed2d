import { Duplex } from "node:stream";
import type { Hub } from "../hub.ts";
import { callComputer } from "./call-computer.ts";
import type { Computer } from "./tables.ts";

/** `runScript` takes its script with `read -r -N COUNT`, which is newer than the bash 3.2 of macOS. */
const OLDER_READ = `read() { unset -f read; read -r -d '' -n "$3"; }\n`;

/** A bash on someone's computer, for the hub's own short scripts. They must suit bash 3.2 and BSD's programs. */
export async function openComputerShell(hub: Hub, computer: Computer): Promise<Duplex> {
  const opened = Promise.withResolvers<void>();
  const shell = new Duplex({
    read() {},
    write(chunk: Buffer, _encoding, written) {
      call.send("data", chunk.toString("base64"));
      written();
    },
    destroy(error, destroyed) {
      call[Symbol.dispose]();
      call.send("close");
      destroyed(error);
    },
  }).on("error", opened.reject);
  const call = callComputer(hub, computer, {
    onFrame({ action, data = "" }) {
      opened.resolve();
      if (action === "data") shell.push(Buffer.from(data, "base64"));
      if (action === "close") shell.push(null);
    },
    onSilence: (error) => shell.destroy(error),
  });
  await opened.promise;
  shell.write(OLDER_READ);
  return shell;
}
