import type { Scope } from "../../../core/variables/tables.ts";
import { call, findHub } from "../hub-client.ts";
import { readTextFile } from "./env-files.ts";
import { usualProject } from "./run.ts";

interface Options {
  project?: string;
  scope?: Scope;
  thread?: string;
  plain?: boolean;
  setupOnly?: boolean;
}

const hub = findHub(process.env);

async function placeOf({ project, thread }: Options) {
  return { projectId: project ?? thread?.match(/^(\w+)-\d+$/)?.[1] ?? (await usualProject(hub)), threadId: thread };
}

const marksOf = ({ scope, plain, setupOnly }: Options) => ({ scope, sensitive: plain ? false : undefined, setupOnly });

export async function list(options: Options): Promise<void> {
  const { variables } = await call(hub, "variables.list", await placeOf(options));
  const width = Math.max(...variables.map(({ name }) => name.length));
  for (const { name, scope, isEmpty, sensitive, setupOnly } of variables) {
    const marks = [scope, isEmpty && "empty", !sensitive && "plain", setupOnly && "setup only"];
    console.log(`${name.padEnd(width)}  ${marks.filter(Boolean).join(", ")}`);
  }
}

/** The value is no argument, because arguments end up in a shell's history. */
export async function set(name: string, options: Options): Promise<void> {
  if (process.stdin.isTTY) console.error(`Type or paste the value of ${name}, then press Enter and Ctrl-D.`);
  const value = (await readTextFile("-")).replace(/\r?\n$/, "");
  const { scope, warnings } = await call(hub, "variables.set", {
    ...(await placeOf(options)),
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
