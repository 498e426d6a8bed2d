import { type ChildProcessWithoutNullStreams, type SpawnOptionsWithoutStdio, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

/** What a program started by the hub may inherit: never the hub's credentials. */
export const programEnvironment = { PATH: `${process.env.PATH}:/usr/sbin:/sbin`, LC_ALL: "C" };

export function startProgram(argv: string[], options: SpawnOptionsWithoutStdio = {}): ChildProcessWithoutNullStreams {
  const [program = "", ...args] = argv;
  const child = spawn(program, args, { env: programEnvironment, ...options });
  // A program may exit without reading its input; its exit code tells the story.
  child.stdin.on("error", () => {});
  return child;
}

/** Resolves when the program has succeeded, and otherwise rejects with what it complained of. */
export async function succeeded(child: ChildProcessWithoutNullStreams): Promise<void> {
  const [complaint, [code, signal]] = await Promise.all([text(child.stderr), once(child, "close")]);
  if (code !== 0) throw new Error(complaint.trim() || `${child.spawnfile} ended with ${signal ?? `code ${code}`}`);
}

export async function runProgram(
  argv: string[],
  options: SpawnOptionsWithoutStdio & { input?: string } = {},
): Promise<string> {
  const child = startProgram(argv, options);
  child.stdin.end(options.input);
  const [output] = await Promise.all([text(child.stdout), succeeded(child)]);
  return output;
}
