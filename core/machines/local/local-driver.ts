import { existsSync, mkdirSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import type { Server } from "node:net";
import { availableParallelism } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import pLimit from "p-limit";
import { describeError } from "../../errors.ts";
import { currentBaseImage } from "../../hosts/base-image-link.ts";
import { runProgram } from "../../run-program.ts";
import { findPackageMirrors } from "../closed-addresses.ts";
import type { MachineDriver, MachineSpec } from "../driver.ts";
import { keepSpareShells } from "../spare-shells.ts";
import { asOwner, FIRST_ID, isRootless, removeOwnedTree } from "./identity.ts";
import { createLauncher } from "./launcher.ts";
import { GATEWAY_SOCKET, layOutMachine } from "./lay-out-machine.ts";
import { createLayerStore } from "./layer-store.ts";
import { networkRules } from "./network-rules.ts";
import { connectWithoutLinks, takeOverSocket } from "./sockets.ts";

const SUPERVISOR = join(import.meta.dirname, "supervise.sh");
const LOG = "supervisor.log";
const START_TIMEOUT_MS = 30_000;
/** How long a supervisor that someone else started gets to answer, before it counts as wrecked. */
const ADOPT_TIMEOUT_MS = 10_000;
const LOCK_HELD_CODE = 75;
/** More at once would finish no sooner, and in a flood all would run out of time together. */
const STARTS_PER_CORE = 32;

export interface LocalDriverOptions {
  dataDirectory: string;
  cacheDirectory: string;
  allowedRanges: string[];
}

/** Machines on this host: runc on an overlay, in a user namespace, behind slirp4netns. */
export function createLocalDriver(options: LocalDriverOptions): MachineDriver {
  const root = join(options.dataDirectory, "machines");
  mkdirSync(root, { recursive: true, mode: 0o700 });
  const { adoptLayer, ...layers } = createLayerStore(join(options.dataDirectory, "layers"));
  const mirrors = findPackageMirrors();
  const launcher = createLauncher();
  const gateways = new Map<string, Server>();
  const starting = new Map<string, Promise<void>>();
  const inTurn = pLimit(STARTS_PER_CORE * availableParallelism());

  const shellSocket = (id: string) => join(root, id, "shell/socket");
  const { openShell, drop: dropShells } = keepSpareShells((id) => connectWithoutLinks(shellSocket(id)));
  async function isRunning(id: string): Promise<boolean> {
    const shell = existsSync(shellSocket(id)) ? await openShell(id).catch(() => undefined) : undefined;
    shell?.release?.();
    return shell !== undefined;
  }

  async function answersBefore(id: string, timeoutMs: number, gaveUp: () => boolean): Promise<boolean> {
    for (let waitedMs = 0; waitedMs < timeoutMs && !gaveUp(); ) {
      if (await isRunning(id)) return true;
      const pauseMs = Math.max(1, waitedMs / 50);
      await delay(pauseMs);
      waitedMs += pauseMs;
    }
    return false;
  }

  async function start(spec: MachineSpec): Promise<void> {
    if (!(await isRunning(spec.id))) await inTurn(launch, spec);
  }

  async function launch(spec: MachineSpec): Promise<void> {
    const folder = join(root, spec.id);
    const rules = networkRules(options.allowedRanges, await mirrors);
    layOutMachine(folder, spec, currentBaseImage(options), rules);

    const holdingLock = ["flock", "--no-fork", "--nonblock", `--conflict-exit-code=${LOCK_HELD_CODE}`, "lock"];
    const supervise = asOwner(["bash", SUPERVISOR, spec.id, String(FIRST_ID), String(isRootless)]);
    const supervisor = launcher.launch([...holdingLock, ...supervise], folder, LOG);
    if (await answersBefore(spec.id, START_TIMEOUT_MS, () => supervisor.exitCode !== undefined)) return;

    const startedElsewhere = supervisor.exitCode === LOCK_HELD_CODE;
    if (startedElsewhere && (await answersBefore(spec.id, ADOPT_TIMEOUT_MS, () => false))) return;
    await sleep(spec.id);
    if (startedElsewhere) return launch(spec);
    const said = await readFile(join(folder, LOG), "utf8").catch(describeError);
    throw new Error(`The machine did not start: ${said.trim() || "no answer in time"}`);
  }

  async function sleep(id: string): Promise<void> {
    gateways.get(id)?.close();
    gateways.delete(id);
    dropShells(id);
    const cwd = join(root, id);
    if (!existsSync(cwd)) return;
    // The kill is repeated because a machine that is still starting has nothing to kill yet.
    const stop = `for try in {1..120}; do
      runc --root runc --rootless=${isRootless} kill "$1" KILL 2>/dev/null
      flock --wait 0.5 lock true && exit
    done
    echo "The machine did not stop" >&2; exit 1`;
    // Not `asOwner`: a user namespace may not signal into the one beside it, while the user who made them may.
    await runProgram(["bash", "--norc", "-c", stop, "bash", id], { cwd });
  }

  return {
    ...layers,
    get baseImage() {
      return basename(currentBaseImage(options));
    },
    async capture(id, layer) {
      await sleep(id);
      await adoptLayer(layer, join(root, id, "upper"));
      await removeOwnedTree(join(root, id));
    },
    start(spec) {
      const started = starting.get(spec.id) ?? start(spec).finally(() => starting.delete(spec.id));
      starting.set(spec.id, started);
      return started;
    },
    openShell,
    dropShells,
    async serveGateway(id, onConnection) {
      const server = await takeOverSocket(join(root, id, GATEWAY_SOCKET), onConnection);
      gateways.get(id)?.close();
      gateways.set(id, server);
    },
    sleep,
    async remove(id) {
      await starting.get(id)?.catch(() => {});
      await sleep(id);
      await removeOwnedTree(join(root, id));
    },
    list: () => readdir(root),
    close() {
      for (const server of gateways.values()) server.close();
      dropShells();
      launcher.close();
    },
  };
}
