import { createPatch } from "diff";
import { and, desc, eq, lt } from "drizzle-orm";
import { stringify } from "yaml";
import { users } from "../access/tables.ts";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { lockProject } from "../projects/find-project.ts";
import { pickRepository } from "../projects/repositories.ts";
import type { Project } from "../projects/tables.ts";
import { Masker } from "../secrets/masker.ts";
import { checkSnapshotSoon } from "../snapshots/schedule.ts";
import type { Queryable } from "../store/database.ts";
import { loadSharedVariables } from "../variables/thread-variables.ts";
import type { Setup } from "./setup.ts";
import { DEFAULT_SIZE } from "./sizes.ts";
import { setupVersions } from "./tables.ts";

export interface SetupVersion {
  version: number;
  setup: Setup;
}

export interface SetupChange extends Partial<Pick<Setup, "machineSize">>, Pick<Setup, "repositories"> {
  baseVersion?: number;
  authorId: string;
  threadCode?: string;
}

const NO_SETUP: SetupVersion = { version: 0, setup: { machineSize: DEFAULT_SIZE, repositories: {} } };

/** The version in force, or the latest one before `before`. */
export async function findSetup(db: Queryable, projectId: string, before?: number): Promise<SetupVersion> {
  const [found] = await db
    .select({ version: setupVersions.version, setup: setupVersions.setup })
    .from(setupVersions)
    .where(and(eq(setupVersions.projectId, projectId), before ? lt(setupVersions.version, before) : undefined))
    .orderBy(desc(setupVersions.version))
    .limit(1);
  return found ?? NO_SETUP;
}

/** Leaves out the scripts of repositories that have left the project. */
export function scriptsInUse(project: Project, setup: Setup): Setup["repositories"] {
  const isInProject = (name: string) => project.repositories.some((repository) => repository.name === name);
  return Object.fromEntries(Object.entries(setup.repositories).filter(([name]) => isInProject(name)));
}

function byFullName(project: Project, given: Setup["repositories"]): Setup["repositories"] {
  const repositories: Setup["repositories"] = {};
  for (const [key, scripts] of Object.entries(given)) {
    const { name } = pickRepository(project, key);
    if (repositories[name]) throw new Refusal("BAD_REQUEST", `${name} is given twice.`);
    repositories[name] = scripts;
  }
  return repositories;
}

export async function saveSetup(hub: Hub, project: Project, change: SetupChange): Promise<number> {
  const { baseVersion, authorId, threadCode } = change;
  const repositories = byFullName(project, change.repositories);
  const text = JSON.stringify(repositories);
  const { secrets } = await loadSharedVariables(hub, project.id);
  if (new Masker(hub.masker).including(secrets).mask(text) !== text)
    throw new Refusal("BAD_REQUEST", "A script contains the value of a sensitive variable. Write $NAME in its place.");

  return hub.db.transaction(async (tx) => {
    await lockProject(tx, project.id);
    const current = await findSetup(tx, project.id);
    if (baseVersion !== undefined && baseVersion !== current.version) {
      const fault = `The setup is at version ${current.version}, not ${baseVersion}`;
      throw new Refusal("CONFLICT", `${fault}. Read it again, and make your change on top of that.`);
    }
    const version = current.version + 1;
    const setup = { machineSize: change.machineSize ?? current.setup.machineSize, repositories };
    await tx
      .insert(setupVersions)
      .values({ projectId: project.id, version, setup, authorId, threadCode, createdAt: hub.clock.now() });
    await checkSnapshotSoon(hub, tx, [project.id]);
    return version;
  });
}

/** Newest first, each with what it changed. */
export async function readHistory(db: Queryable, projectId: string, limit: number, before?: number) {
  const { version, setup, threadCode, createdAt } = setupVersions;
  const rows = await db
    .select({ version, setup, threadCode, createdAt, author: { id: users.id, name: users.name } })
    .from(setupVersions)
    .innerJoin(users, eq(users.id, setupVersions.authorId))
    .where(and(eq(setupVersions.projectId, projectId), before ? lt(version, before) : undefined))
    .orderBy(desc(version))
    .limit(limit + 1);
  const asText = (row: SetupVersion = NO_SETUP) => stringify(row.setup, { lineWidth: 0 });
  return rows.slice(0, limit).map((row, index) => {
    const patch = createPatch("setup", asText(rows[index + 1]), asText(row));
    return { ...row, diff: patch.replace(/^(?!@@).*\n/gmy, "") };
  });
}
