import { spawn } from "node:child_process";
import { once } from "node:events";
import { createWriteStream, existsSync, writeFileSync } from "node:fs";
import { mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { constants } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as delay } from "node:timers/promises";
import { DAY_MS, SECOND_MS } from "../clock.ts";
import type { RunResult } from "../machines/command-runner.ts";
import { SAMPLE_BYTES, UNATTENDED_VARIABLES } from "../machines/command-terms.ts";
import { within } from "../within.ts";
import type { CommandRequest } from "./frames.ts";

const MAX_OUTPUT_BYTES = 64 * 2 ** 20;
/** A server left in the background holds the output open, and is not waited for. */
const DRAIN_MS = 500;
const KEPT_MS = 7 * DAY_MS;
/** Node's pipes are sockets, through which Linux will not open /dev/stderr. */
const WITH_REAL_PIPE = 'exec > >(exec cat) 2>&1; exec bash -c "$0"';

type Ending = Pick<RunResult, "exitCode" | "endedBy">;

interface Running {
  ending: Promise<Ending>;
  end(cause: RunResult["endedBy"]): void;
}

/** False if the group has ended. */
function signalGroup(leader: number | undefined, signal: NodeJS.Signals | 0): boolean {
  try {
    return leader !== undefined && process.kill(-leader, signal);
  } catch {
    return false;
  }
}

/** Looks often, since the number of a group that has ended may be given to someone else's. */
async function untilGroupEnds(leader: number | undefined): Promise<void> {
  while (signalGroup(leader, 0)) await delay(SECOND_MS, undefined, { ref: false });
}

async function* capped(output: AsyncIterable<Buffer>): AsyncIterable<Buffer | string> {
  let room = MAX_OUTPUT_BYTES;
  for await (const chunk of output) {
    if (room > 0) yield chunk;
    if (room > 0 && room <= chunk.length) yield `\n[output over ${MAX_OUTPUT_BYTES / 2 ** 20} MiB left out]\n`;
    room -= chunk.length;
  }
}

/** The side of `rouse connect`: runs the hub's commands with nothing but Node and a bash of any age. */
export class CommandKeeper {
  /** Until a command's process group is empty, which a server that it left behind puts off. */
  readonly #running = new Map<string, Running>();
  readonly #records: string;
  readonly #env: NodeJS.ProcessEnv;

  constructor(records: string, env: NodeJS.ProcessEnv) {
    this.#records = records;
    this.#env = { ...env, ...UNATTENDED_VARIABLES };
  }

  async answer(request: CommandRequest): Promise<RunResult | undefined> {
    const record = join(this.#records, request.id);
    // Any request uses the id up, so that a start which comes late runs nothing.
    const isNew = !existsSync(`${record}.out`);
    if (isNew) writeFileSync(`${record}.out`, "");
    if (request.do === "join") return this.#join(request.id, record);
    if (request.do === "kill") this.#running.get(request.id)?.end("kill");
    if (request.do === "start" && isNew) await this.#start(request, record);
    return undefined;
  }

  async #start({ id, script, directory, timeoutMs }: CommandRequest & { do: "start" }, record: string): Promise<void> {
    const child = spawn("bash", ["-c", WITH_REAL_PIPE, script], {
      cwd: directory,
      env: this.#env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    const written = pipeline(child.stdout, capped, createWriteStream(`${record}.out`)).catch(() => {});
    let endedBy: RunResult["endedBy"];
    const end: Running["end"] = (cause) => {
      endedBy ??= cause;
      signalGroup(child.pid, "SIGKILL");
    };
    async function awaitEnding(): Promise<Ending> {
      const limit = setTimeout(end, timeoutMs, "timeout");
      const exit = await once(child, "exit").finally(() => clearTimeout(limit));
      const [code, signal] = exit as [number | null, NodeJS.Signals];
      const ending = { exitCode: code ?? 128 + constants.signals[signal], endedBy };
      await within(DRAIN_MS, written);
      await writeFile(`${record}.exit`, JSON.stringify(ending));
      return ending;
    }
    const ending = awaitEnding();
    this.#running.set(id, { ending, end });
    void Promise.allSettled([ending, written])
      .then(() => untilGroupEnds(child.pid))
      .then(() => this.#running.delete(id));
    await once(child, "spawn");
  }

  async #join(id: string, record: string): Promise<RunResult> {
    const ending: Ending = await (this.#running.get(id)?.ending ??
      readFile(`${record}.exit`, "utf8").then(JSON.parse, () => ({ exitCode: null })));
    const outputPath = `${record}.out`;
    const output = await readFile(outputPath);
    const isLong = output.length > SAMPLE_BYTES;
    const tail = isLong ? output.subarray(-SAMPLE_BYTES).toString() : undefined;
    return {
      ...ending,
      head: output.subarray(0, SAMPLE_BYTES).toString(),
      tail,
      totalBytes: output.length,
      outputPath,
    };
  }

  /** Makes the folder of records, or clears the old ones out of it. */
  async tidy(): Promise<void> {
    await mkdir(this.#records, { recursive: true, mode: 0o700 });
    for (const name of await readdir(this.#records)) {
      const path = join(this.#records, name);
      if ((await stat(path)).mtimeMs < Date.now() - KEPT_MS) await rm(path, { force: true });
    }
  }

  /** Ends every command, and the servers that they left behind. */
  async endAll(): Promise<void> {
    const all = [...this.#running.values()];
    for (const { end } of all) end(undefined);
    await Promise.allSettled(all.map(({ ending }) => ending));
  }
}
