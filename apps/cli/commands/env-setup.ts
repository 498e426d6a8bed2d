import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { type Document, isMap, parseDocument, stringify } from "yaml";
import { call, callWithJson, findHub } from "../hub-client.ts";
import { readTextFile } from "./env-files.ts";
import { usualProject } from "./run.ts";

interface Options {
  project?: string;
}

const HEADER = `# Under each repository: initialize, update_after_checkout and startup, each with a script and perhaps
# timeoutSeconds; and commands, by name. Save with: rouse env push
`;

const hub = findHub(process.env);
const projectOf = async ({ project }: Options): Promise<string> => project ?? usualProject(hub);

async function readSetupFile(file: string): Promise<Document> {
  const document = parseDocument(await readTextFile(file));
  const fault = document.errors[0]?.message ?? (isMap(document.contents) ? undefined : "it holds no setup");
  if (fault) throw new Error(`${file} cannot be read: ${fault}`);
  return document;
}

/** A key with nothing after it, as when its last line has been deleted, counts as empty. */
function contentOf(document: Document): Record<string, unknown> {
  return JSON.parse(JSON.stringify(document.toJS()), (_, value) => value ?? undefined);
}

async function hasUnpushedChanges(file: string, projectId: string): Promise<boolean> {
  if (file === "-" || !existsSync(file)) return false;
  const { baseVersion, repositories = {}, machineSize } = contentOf(await readSetupFile(file));
  const { versions } = await call(hub, "environments.history", {
    projectId,
    before: Number(baseVersion ?? 0) + 1,
    limit: 1,
  });
  const base = versions[0]?.setup ?? { machineSize, repositories: {} };
  const written = (all: unknown) => Object.entries(all ?? {}).filter(([, scripts]) => Object.keys(scripts).length > 0);
  const byName = (all: unknown) => Object.fromEntries(written(all));
  return base.machineSize !== machineSize || !isDeepStrictEqual(byName(base.repositories), byName(repositories));
}

export async function pull(file: string, options: Options & { force?: boolean }): Promise<void> {
  const projectId = await projectOf(options);
  const { version, machineSize, repositories } = await call(hub, "environments.inspect", { projectId });
  if (!options.force && (await hasUnpushedChanges(file, projectId)))
    throw new Error(`${file} has changes that were not pushed. Pull to another file, or overwrite them with --force.`);
  const text = HEADER + stringify({ projectId, baseVersion: version, machineSize, repositories }, { lineWidth: 0 });
  if (file === "-") return void process.stdout.write(text);
  await writeFile(file, text);
  console.log(`Wrote version ${version} of ${projectId} to ${file}.`);
}

export async function push(file: string, { project }: Options): Promise<void> {
  const document = await readSetupFile(file);
  const content = contentOf(document);
  const projectId = await projectOf({ project: project ?? content.projectId?.toString() });
  const input = JSON.stringify({ repositories: {}, ...content, projectId });
  const { version } = (await callWithJson(hub, "environments.save", input)) as { version: number };
  // The next push from this file builds on what has just been saved.
  document.set("baseVersion", version);
  if (file !== "-") await writeFile(file, document.toString({ lineWidth: 0 }));
  console.log(`Saved version ${version} of ${projectId}.`);
}

export async function history(options: Options): Promise<void> {
  const { versions } = await call(hub, "environments.history", { projectId: await projectOf(options) });
  for (const { version, author, threadCode, createdAt, diff } of versions)
    console.log(
      `Version ${version}, ${createdAt}, by ${threadCode ? `the agent of ${threadCode} for ` : ""}${author.name}\n${diff}`,
    );
}

export async function restore(version: string, options: Options): Promise<void> {
  const saved = await call(hub, "environments.restore", {
    projectId: await projectOf(options),
    version: Number(version),
  });
  console.log(`Saved version ${version} again, as version ${saved.version}.`);
}

export async function confirm(
  threadId: string,
  { approve, decline }: { approve?: string; decline?: string },
): Promise<void> {
  if (approve) await call(hub, "confirmations.approve", { confirmationId: approve });
  if (decline) await call(hub, "confirmations.decline", { confirmationId: decline });
  const { confirmations } = await call(hub, "confirmations.list", { threadId });
  const pending = confirmations.filter(({ state }) => state === "pending");
  for (const { id, summary, input } of pending)
    console.log(`${summary}\n${stringify(input, { lineWidth: 0 })}Answer with --approve or --decline ${id}\n`);
  if (pending.length === 0) console.log("Nothing is waiting.");
}
