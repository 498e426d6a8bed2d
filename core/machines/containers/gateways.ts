import { once } from "node:events";
import { type Duplex, finished } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import type { MachineDriver } from "../driver.ts";
import type { OpenShell } from "../shell.ts";
import { duplexOver } from "./duplex-over.ts";

export const GATEWAY_FOLDER = "/run/rouse/gateway";
/** Each call costs two connections to the engine, and the machine is not trusted to stop ringing. */
const MAX_CALLS = 16;
const RING = /^\w{8}$/;
const RECONNECT_DELAYS_MS = [100, 1000, 5000, 20_000];

type OnConnection = Parameters<MachineDriver["serveGateway"]>[1];

// Prints a line once it listens, then the name of each call, until the hub goes away.
const LISTEN = `cd ${GATEWAY_FOLDER} || exit
socat -u UNIX-LISTEN:bell-$$,fork,mode=666,backlog=64 - </dev/null &
until [[ -S bell-$$ ]]; do kill -0 $! || exit; sleep 0.005; done
mv bell-$$ bell; echo
read -r <&0 &
wait -n; kill $(jobs -p)`;
const LEAVE_IF_TAKEN = `socat -u /dev/null UNIX-CONNECT:${GATEWAY_FOLDER}/bell && exit`;

/** An exec cannot end its output and keep its input, which git needs, so each direction has its own. */
async function answer(openShell: OpenShell, call: string): Promise<Duplex> {
  const socket = (name: string) => `UNIX-CONNECT:${GATEWAY_FOLDER}/${call}/${name},retry=300,interval=0.01`;
  const opening = [openShell(), openShell()] as const;
  const [up, down] = await Promise.all(opening).catch((error) => {
    for (const shell of opening) shell.then((opened) => opened.destroy()).catch(() => {});
    throw error;
  });
  up.write(`exec socat -u ${socket("up")} -\n`);
  down.resume().write(`exec socat -u - ${socket("down")}\n`);
  return duplexOver(up, {
    write: (chunk, done) => down.write(chunk, done),
    end: (done) => finished(down.end(), done),
    destroy: () => down.destroy(),
  });
}

function answerRings(listener: Duplex, openShell: OpenShell, onConnection: OnConnection): void {
  let calls = 0;
  let unfinished = "";
  listener.on("data", (chunk: Buffer) => {
    const lines = `${unfinished}${chunk}`.split("\n");
    unfinished = lines.pop()?.slice(0, 100) ?? "";
    for (const call of lines.filter((line) => RING.test(line)).slice(0, MAX_CALLS - calls)) {
      calls++;
      answer(openShell, call).then(
        (connection) => onConnection(connection.once("close", () => calls--)),
        () => calls--,
      );
    }
  });
}

export interface Gateways extends Pick<MachineDriver, "serveGateway" | "close"> {
  drop(id: string): void;
}

/** The git gateway, carried by the engine's exec: the machine needs no route to the hub, and no credential. */
export function createGateways(openShell: MachineDriver["openShell"]): Gateways {
  const serving = new Map<string, AbortController>();

  async function listen(id: string, onConnection: OnConnection, signal: AbortSignal, first = ""): Promise<Duplex> {
    const listener = await openShell(id);
    const stop = () => listener.destroy();
    signal.addEventListener("abort", stop);
    finished(listener, { writable: false }, () => signal.removeEventListener("abort", stop));
    if (signal.aborted) stop();
    answerRings(listener, () => openShell(id), onConnection);
    listener.write(`{ ${first}\n${LISTEN}; }; exit\n`);
    await Promise.race([once(listener, "data"), ended(listener)]);
    return listener;
  }

  /** An engine or an API server that restarts cuts the listener off, and leaves the machine running. */
  async function keepListening(
    id: string,
    listener: Duplex,
    onConnection: OnConnection,
    signal: AbortSignal,
  ): Promise<void> {
    let current = listener;
    for (let failures = 0; failures < RECONNECT_DELAYS_MS.length; ) {
      const since = performance.now();
      await ended(current);
      if (performance.now() - since > 1000) failures = 0;
      await delay(RECONNECT_DELAYS_MS[failures++], undefined, { signal, ref: false });
      current = await listen(id, onConnection, signal, LEAVE_IF_TAKEN).catch(() => current);
    }
  }

  function drop(id: string): void {
    serving.get(id)?.abort();
    serving.delete(id);
  }

  return {
    drop,
    async serveGateway(id, onConnection) {
      const served = new AbortController();
      const listener = await listen(id, onConnection, served.signal);
      if (!listener.readableDidRead) throw new Error("The machine could not listen for git");
      drop(id);
      serving.set(id, served);
      keepListening(id, listener, onConnection, served.signal)
        .catch(() => {})
        .finally(() => serving.get(id) === served && drop(id));
    },
    close() {
      for (const id of serving.keys()) drop(id);
    },
  };
}

function ended(listener: Duplex): Promise<void> {
  return new Promise((resolve) => finished(listener, { writable: false }, () => resolve()));
}
