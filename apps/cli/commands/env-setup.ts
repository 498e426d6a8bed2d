import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { stringify } from "yaml";
import { DEFAULT_SIZE } from "../../../core/environments/sizes.ts";
import { call, callWithJson, findHub } from "../hub-client.ts";
import { printable } from "../print-thread.ts";
import { usualProject } from "../usual-project.ts";
import { chooseProject, contentOf, readSetupFile } from "./env-setup-file.ts";

interface Options {
  project?: string;
}

const HEADER = `# Under each repository: initialize, update_after_checkout and startup, each with a script and perhaps
# timeoutSeconds; and commands, by name. Save with: rouse env push
`;

const hub = findHub(process.env);

/** Without the empty ones, and by short name, since a file may leave a repository's owner out. */
function comparable(repositories: unknown): Record<string, unknown> {
  const written = Object.entries(repositories ?? {}).filter(([, scripts]) => Object.keys(scripts).length > 0);
  return Object.fromEntries(written.map(([name, scripts]) => [name.replace(/.*\//, "").toLowerCase(), scripts]));
}

async function hasUnpushedChanges(file: string, pulling: string): Promise<boolean> {
  if (file === "-" || !existsSync(file)) return false;
  const { projectId = pulling, baseVersion = 0, repositories, machineSize } = contentOf(await readSetupFile(file));
  const { versions } = await call(hub, "environments.history", {
    projectId: String(projectId),
    before: Number(baseVersion) + 1,
    limit: 1,
  });
  const base = versions[0]?.setup ?? { machineSize: DEFAULT_SIZE, repositories: {} };
  const isResized = machineSize !== undefined && machineSize !== base.machineSize;
  return isResized || !isDeepStrictEqual(comparable(base.repositories), comparable(repositories));
}

export async function pull(file: string, { project, force }: Options & { force?: boolean }): Promise<void> {
  const projectId = await chooseProject(hub, project, file === "-" ? undefined : file);
  const { version, machineSize, repositories } = await call(hub, "environments.inspect", { projectId });
  if (!force && (await hasUnpushedChanges(file, projectId)))
    throw new Error(`${file} has changes that were not pushed. Pull to another file, or overwrite them with --force.`);
  const text = HEADER + stringify({ projectId, baseVersion: version, machineSize, repositories }, { lineWidth: 0 });
  if (file === "-") return void process.stdout.write(text);
  await writeFile(file, text);
  console.log(`Wrote version ${version} of ${projectId} to ${file}.`);
}

export async function push(file: string, { project }: Options): Promise<void> {
  const document = await readSetupFile(file);
  const content = contentOf(document);
  const own = content.projectId?.toString();
  const projectId = project ?? own ?? (await usualProject(hub));
  // One project's version says nothing of another's, so a copy is saved on top of whatever is there.
  const isCopy = own !== undefined && own.toUpperCase() !== projectId.toUpperCase();
  const input = { repositories: {}, ...content, projectId, baseVersion: isCopy ? undefined : content.baseVersion };
  const { version } = (await callWithJson(hub, "environments.save", JSON.stringify(input))) as { version: number };
  // The next push from this file builds on what has just been saved.
  document.set("baseVersion", version);
  if (file !== "-" && !isCopy) await writeFile(file, document.toString({ lineWidth: 0 }));
  console.log(`Saved version ${version} of ${projectId}.`);
}

export async function history({ project }: Options): Promise<void> {
  const projectId = await chooseProject(hub, project);
  const { versions } = await call(hub, "environments.history", { projectId });
  if (versions.length === 0) console.error(`${projectId} has no setup yet. Begin with: rouse env pull`);
  for (const { version, author, threadCode, createdAt, diff } of versions) {
    const by = `${threadCode ? `the agent of ${threadCode} for ` : ""}${author.name}`;
    console.log(printable(`Version ${version}, ${createdAt}, by ${by}\n${diff}`));
  }
}

export async function restore(version: string, { project }: Options): Promise<void> {
  if (!/^\d+$/.test(version)) throw new Error("A version is a number. They are listed by: rouse env history");
  const projectId = await chooseProject(hub, project);
  const saved = await call(hub, "environments.restore", { projectId, version: Number(version) });
  console.log(`Saved version ${version} of ${projectId} again, as version ${saved.version}.`);
}
