import { readFileSync } from "node:fs";
import { join } from "node:path";
import { LeaseLost } from "../threads/lease.ts";
import { SAMPLE_BYTES } from "./command-terms.ts";
import { STATE_PATH } from "./driver.ts";
import { assignments, type OpenShell, quote, runScript, scriptOutput } from "./shell.ts";

const RECORDS = `${STATE_PATH}/commands`;
const RUNNER = readFileSync(join(import.meta.dirname, "command.sh"), "utf8");

export interface Command {
  /** Letters, digits and dashes. A machine runs each id once. */
  id: string;
  /** The machine refuses a number lower than the highest that this holder has shown. */
  fence: { holder: string; number: number };
  /** Without one nothing is started: the answer is about the command that had this id. */
  script?: string;
  directory: string;
  variables: Record<string, string>;
}

export interface CommandResult {
  /** Null if the machine does not know how the command ended. */
  exitCode: number | null;
  /** The output, or the start of it if there is a `tail`. */
  head: string;
  tail?: string;
  totalBytes: number;
  outputPath: string;
}

/** The files of a command's record have this path, with an ending such as .out or .exit. */
export const recordPath = (id: string): string => `${RECORDS}/${id}`;

/** Runs a command, or joins it if it has been started. Aborting stops the waiting and leaves the command running. */
export async function runCommand(openShell: OpenShell, command: Command, signal?: AbortSignal): Promise<CommandResult> {
  const given = {
    record: recordPath(command.id),
    fence_file: `${recordPath(command.fence.holder)}.fence`,
    fence: String(command.fence.number),
    sample_bytes: String(SAMPLE_BYTES),
    directory: command.directory,
    exports: assignments(command.variables, "export "),
    ...(command.script === undefined ? {} : { script: command.script }),
  };
  const { output } = await runScript(openShell, `${assignments(given)}\n${RUNNER}`, { signal });

  const endOfStatus = output.indexOf("\n");
  const status = output.subarray(0, endOfStatus).toString();
  if (status === "fenced") throw new LeaseLost();
  if (!/^(\d+|unknown)$/.test(status)) throw new Error(`The machine could not run the command: ${status}`);
  const head = output.subarray(endOfStatus + 1);
  const outputPath = `${given.record}.out`;
  const result = {
    exitCode: status === "unknown" ? null : Number(status),
    head: head.toString(),
    totalBytes: head.length,
    outputPath,
  };
  if (head.length < SAMPLE_BYTES) return result;

  const end = (
    await scriptOutput(openShell, `wc -c <${quote(outputPath)}; tail -c ${SAMPLE_BYTES} ${quote(outputPath)}`)
  ).toString();
  return { ...result, totalBytes: Number.parseInt(end, 10), tail: end.slice(end.indexOf("\n") + 1) };
}

/** Ends a command's process group at once, then those of its children that left the group or became root. */
export async function killCommand(openShell: OpenShell, id: string): Promise<void> {
  const record = quote(recordPath(id));
  const killStragglers = `for round in 1 2 3 4 5; do
    pids=$(grep -lsxzF ROUSE_COMMAND=${record} /proc/[0-9]*/environ | cut -d/ -f3)
    [ -n "$pids" ] && kill -KILL $pids || break
  done`;
  await runScript(
    openShell,
    `: >${record}.killed
    { read -r _ && read -r group; } <${record}.pid || exit
    [[ -s ${record}.exit ]] && exit
    kill -KILL -- -$group
    sudo -n bash -c "kill -KILL -- -$group; "${quote(killStragglers)}
    ${killStragglers}`,
  );
}
