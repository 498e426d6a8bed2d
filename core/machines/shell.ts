import { addAbortSignal, type Duplex } from "node:stream";

/** Opens a bash on one machine. */
export type OpenShell = () => Promise<Duplex>;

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
const TRAILER = /^\0exit:(\d{3})$/;
const TRAILER_BYTES = 9;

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

/** Runs one of the hub's own short scripts. Anything that must survive the hub, or be killed, is a command. */
export async function runScript(
  openShell: OpenShell,
  script: string,
  options: ScriptOptions = {},
): Promise<ScriptResult> {
  const { input, signal, maxBytes = DEFAULT_MAX_BYTES } = options;
  signal?.throwIfAborted();
  const shell = await openShell();
  if (signal) addAbortSignal(signal, shell);
  // Bash reads its commands one byte at a time, and no further than the line that it runs. `read -N` takes blocks.
  const body = input ? `head -c ${input.length} | (eval "$REPLY")` : `(eval "$REPLY") </dev/null`;
  const receive = `LC_ALL=C read -r -N ${Buffer.byteLength(script)}`;
  shell.write(`${receive} && ${body} 2>&1; printf '\\0exit:%03d' $?; exit\n${script}`);
  if (input) shell.write(input);

  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of shell as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxBytes + TRAILER_BYTES) throw new Error(`The machine answered with more than ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  const answer = Buffer.concat(chunks);
  const exitCode = TRAILER.exec(answer.subarray(-TRAILER_BYTES).toString("latin1"))?.[1];
  if (!exitCode) throw new Error("The machine stopped before it answered");
  return { exitCode: Number(exitCode), output: answer.subarray(0, -TRAILER_BYTES) };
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
