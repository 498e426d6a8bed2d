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
  /** /etc/group was written while it ran, so shells from before may lack a group. */
  hasChangedGroups?: boolean;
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
  const statusLine = output.subarray(0, endOfStatus).toString();
  const status = statusLine.replace(/ groups$/, "");
  if (status === "fenced") throw new LeaseLost();
  if (!/^(\d+|unknown)$/.test(status)) throw new Error(`The machine could not run the command: ${status}`);
  const head = output.subarray(endOfStatus + 1);
  const outputPath = `${given.record}.out`;
  const result = {
    exitCode: status === "unknown" ? null : Number(status),
    head: head.toString(),
    totalBytes: head.length,
    outputPath,
    hasChangedGroups: status !== statusLine,
  };
  if (head.length < SAMPLE_BYTES) return result;

  const end = (
    await scriptOutput(openShell, `wc -c <${quote(outputPath)}; tail -c ${SAMPLE_BYTES} ${quote(outputPath)}`)
  ).toString();
  return { ...result, totalBytes: Number.parseInt(end, 10), tail: end.slice(end.indexOf("\n") + 1) };
}

/**
 * Ends the processes of the commands whose ids match a pattern. It runs as root and as the user, since a machine's
 * root may not read the environment of another user's process.
 */
export function endProcessesScript(idPattern: string): string {
  const loop = `for round in 1 2 3 4 5; do
    pids=$(grep -lsxz ROUSE_COMMAND=${quote(recordPath(idPattern))} /proc/[0-9]*/environ | cut -d/ -f3)
    [ -n "$pids" ] && kill -KILL $pids || break
  done 2>/dev/null`;
  return `sudo -n bash -c ${quote(loop)}\n${loop}`;
}

/** Ends a command's process group at once, then those of its children that left the group or became root. */
export async function killCommand(openShell: OpenShell, id: string): Promise<void> {
  const record = quote(recordPath(id));
  await runScript(
    openShell,
    `: >${record}.killed
    { read -r _ && read -r group; } <${record}.pid || exit
    [[ -s ${record}.exit ]] && exit
    kill -KILL -- -$group
    sudo -n bash -c "kill -KILL -- -$group"
    ${endProcessesScript(id)}`,
  );
}
