import { randomUUID } from "node:crypto";
import { addAbortListener } from "node:events";
import type { Duplex } from "node:stream";

/** The standard input and output of a bash. */
export interface Shell extends Duplex {
  /** Gives it back for the next script. It must be as new: waiting for a command, with nothing left to read. */
  release?(): void;
}

/** Opens a bash on one machine. */
export type OpenShell = () => Promise<Shell>;

export interface ScriptOptions {
  input?: Buffer;
  signal?: AbortSignal;
  /** The machine is not trusted to stop talking. */
  maxBytes?: number;
}

export interface ScriptResult {
  exitCode: number;
  /** Standard output and standard error together. */
  output: Buffer;
}

const DEFAULT_MAX_BYTES = 16 * 2 ** 20;
const CODE_DIGITS = 3;

/** One bash word that stands for exactly `text`. */
export function quote(text: string): string {
  return `'${text.replaceAll("\0", "").replaceAll("'", "'\\''")}'`;
}

/** Lines of bash that give each name its value. */
export function assignments(values: Record<string, string>, prefix: "" | "export " = ""): string {
  return Object.entries(values)
    .map(([name, value]) => `${prefix}${name}=${quote(value)}`)
    .join("\n");
}

/** Runs a script apart from the shell, which is as new afterwards unless there was input. */
export async function runInShell(shell: Shell, script: string, options: ScriptOptions = {}): Promise<ScriptResult> {
  const { input, signal, maxBytes = DEFAULT_MAX_BYTES } = options;
  using _abort = signal && addAbortListener(signal, () => shell.destroy(signal.reason));
  const mark = randomUUID();
  // Bash reads its commands one byte at a time, and no further than the line that it runs. `read -N` takes blocks.
  const receive = `LC_ALL=C read -r -N ${Buffer.byteLength(script)}`;
  const body = input ? `head -c ${input.length} | (eval "$REPLY")` : `exec </dev/null && eval "$REPLY"`;
  // Input that the script has left unread must not be taken for commands.
  shell.write(`(${receive} && ${body}) 2>&1; printf %0${CODE_DIGITS}d${mark} $?${input ? "; exit" : ""}\n${script}`);
  if (input) shell.write(input);

  const chunks: Buffer[] = [];
  let size = 0;
  let latest = Buffer.alloc(0);
  for await (const chunk of shell.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > maxBytes + CODE_DIGITS + mark.length)
      throw new Error(`The machine answered with more than ${maxBytes} bytes`);
    chunks.push(chunk);
    latest = Buffer.concat([latest.subarray(-mark.length), chunk]);
    if (!latest.includes(mark)) continue;
    const answer = Buffer.concat(chunks);
    const end = answer.lastIndexOf(mark) - CODE_DIGITS;
    return { exitCode: Number(answer.toString("latin1", end, end + CODE_DIGITS)), output: answer.subarray(0, end) };
  }
  throw new Error("The machine stopped before it answered");
}

/** Runs one of the hub's own short scripts. Anything that must survive the hub, or be killed, is a command. */
export async function runScript(
  openShell: OpenShell,
  script: string,
  options: ScriptOptions = {},
): Promise<ScriptResult> {
  options.signal?.throwIfAborted();
  const shell = await openShell();
  const result = await runInShell(shell, script, options).catch((error) => {
    shell.destroy();
    throw error;
  });
  if (shell.release && !options.input) shell.release();
  else shell.destroy();
  return result;
}

/** The script's output; its complaint as an error if it fails. */
export async function scriptOutput(openShell: OpenShell, script: string, options?: ScriptOptions): Promise<Buffer> {
  const { exitCode, output } = await runScript(openShell, script, options);
  if (exitCode === 0) return output;
  throw new Error(
    output
      .subarray(-2000)
      .toString()
      .replace(/^bash: (line \d+: )?/gm, "")
      .trim() || `Exit code ${exitCode}`,
  );
}
