import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Scope } from "../../../core/variables/tables.ts";
import { call, findHub } from "../hub-client.ts";
import { readTextFile } from "./env-files.ts";
import { chooseProject } from "./env-setup-file.ts";

interface Options {
  project?: string;
  scope?: Scope;
  thread?: string;
  plain?: boolean;
  setupOnly?: boolean;
}

const hub = findHub(process.env);

async function placeOf({ project, thread }: Options) {
  return { projectId: await chooseProject(hub, project ?? thread?.match(/^(\w+)-\d+$/)?.[1]), threadId: thread };
}

const marksOf = ({ scope, plain, setupOnly }: Options) => ({ scope, sensitive: plain ? false : undefined, setupOnly });

export async function list(options: Options): Promise<void> {
  const place = await placeOf(options);
  const { variables } = await call(hub, "variables.list", place);
  if (variables.length === 0) console.error(`${place.projectId} has no variables. Add one with: rouse env set NAME`);
  const width = Math.max(...variables.map(({ name }) => name.length));
  for (const { name, scope, isEmpty, sensitive, setupOnly } of variables) {
    const marks = [scope, isEmpty && "empty", !sensitive && "plain", setupOnly && "setup only"];
    console.log(`${name.padEnd(width)}  ${marks.filter(Boolean).join(", ")}`);
  }
}

/** With no output to write to, readline shows nothing of what is typed. */
async function askUnseen(name: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  console.error(`Type or paste the value of ${name}, which is not shown. Then press Enter and Ctrl-D.`);
  const lines: string[] = [];
  terminal.on("line", (line) => lines.push(line)).on("SIGINT", () => process.exit(130));
  await once(terminal, "close");
  return lines.join("\n");
}

/** The value is no argument, because arguments end up in a shell's history. */
export async function set(name: string, options: Options): Promise<void> {
  if (name.includes("=")) throw new Error("Give the name alone. The value is asked for, or read from standard input.");
  const place = await placeOf(options);
  const value = process.stdin.isTTY ? await askUnseen(name) : (await readTextFile("-")).replace(/\n$/, "");
  const { scope, warnings } = await call(hub, "variables.set", {
    ...place,
    ...marksOf(options),
    name,
    value,
  });
  for (const warning of warnings) console.error(warning);
  console.log(`Set ${name} (${scope}).`);
}

export async function unset(name: string, options: Options): Promise<void> {
  await call(hub, "variables.delete", { ...(await placeOf(options)), scope: options.scope, name });
  console.log(`Deleted ${name}.`);
}

export async function importFile(file: string, options: Options): Promise<void> {
  const content = await readTextFile(file);
  const { names, warnings } = await call(hub, "variables.import", {
    ...(await placeOf(options)),
    ...marksOf(options),
    content,
  });
  for (const warning of warnings) console.error(warning);
  console.log(
    `Set ${names.length} variable${names.length === 1 ? "" : "s"}${names.length > 0 ? `: ${names.join(", ")}` : ""}.`,
  );
}
