import { and, eq, sql } from "drizzle-orm";
import type { TurnSetting } from "../agent/turn-setting.ts";
import type { EnvironmentEntry } from "../environments/entries.ts";
import { describeError, Refusal } from "../errors.ts";
import { STATE_PATH } from "../machines/driver.ts";
import { findFilesWithSecrets } from "../machines/find-secrets.ts";
import { copyToLayer } from "../machines/layers.ts";
import { type OpenShell, quote, scriptOutput } from "../machines/shell.ts";
import { machines } from "../machines/tables.ts";
import { lockProject } from "../projects/find-project.ts";
import { only, type Queryable } from "../store/database.ts";
import { inHome } from "./paths.ts";
import { toolCaches } from "./tables.ts";

/** Whatever is newer than this file has changed since the caches were restored, or last looked at. */
export const CACHE_MARK = `${STATE_PATH}/caches-seen`;
export const MARK_CACHES_SCRIPT = `[[ -e ${CACHE_MARK} ]] || : >${CACHE_MARK}`;

/** These describe processes of the machine that they were written on. */
const GRADLE_LEFTOVERS = ["*.lock", "*.lck", "journal-1"];
const MB = 2 ** 20;

// A file's change time also moves when a layer comes to share it, so only directories are judged by that.
const newerThan = (mark: string): string => `\\( -newer ${mark} -o -type d -cnewer ${mark} \\)`;

async function findChanged(openShell: OpenShell, paths: string[]): Promise<{ path: string; bytes: number }[]> {
  const script = `exec 2>/dev/null; cd; present=()
for path in ${paths.map(quote).join(" ")}; do [[ -d $path ]] && present+=("$path"); done
((\${#present[@]})) || exit 0
: >${CACHE_MARK}.next
for path in "\${present[@]}"; do
  [[ $(find "./$path/" ${newerThan(CACHE_MARK)} -print -quit) ]] && sudo -n du --summarize --bytes -- "$path/"
done
mv ${CACHE_MARK}.next ${CACHE_MARK}`;
  const sizes = (await scriptOutput(openShell, script)).toString().matchAll(/^(\d+)\t(.+)\/$/gm);
  return [...sizes].flatMap(([, bytes, path = ""]) => (paths.includes(path) ? [{ path, bytes: Number(bytes) }] : []));
}

/** The copy that a save would replace, unless it is not the one that this machine started from. */
async function requireUnmoved(db: Queryable, { thread }: TurnSetting, path: string): Promise<string | undefined> {
  const [[copy], rows] = await Promise.all([
    db
      .select()
      .from(toolCaches)
      .where(and(eq(toolCaches.projectId, thread.projectId), eq(toolCaches.path, path))),
    db.select().from(machines).where(eq(machines.id, thread.machineId)),
  ]);
  if (copy?.layer === only(rows).cacheVersions[inHome(path)]) return copy?.layer;
  const what = copy ? "another thread saved it" : "its copy was deleted";
  throw new Refusal("CONFLICT", `${what} after this machine was made`);
}

async function saveCache(setting: TurnSetting, openShell: OpenShell, path: string, bytes: number): Promise<void> {
  const { hub, thread, variables } = setting;
  const limit = hub.config.ROUSE_TOOL_CACHE_MAX_MB;
  if (bytes > limit * MB)
    throw new Refusal("PAYLOAD_TOO_LARGE", `it has ${Math.ceil(bytes / MB)} MB, over the limit of ${limit} MB`);
  const earlier = await requireUnmoved(hub.db, setting, path);
  const refuseSecrets = async (tests: string) => {
    const [file] = await findFilesWithSecrets(openShell, `${quote(`${inHome(path)}/`)} ${tests}`, variables.secrets);
    if (file) throw new Refusal("FORBIDDEN", `${file} contains a sensitive value`);
  };
  await refuseSecrets("");
  const excluded = /(^|\/)\.gradle(\/|$)/.test(path) ? GRADLE_LEFTOVERS : [];
  const layer = await copyToLayer(hub, openShell, { path: inHome(path), excluded, earlier });
  // Processes kept running meanwhile.
  await refuseSecrets(newerThan(CACHE_MARK));

  await hub.db.transaction(async (tx) => {
    const project = await lockProject(tx, thread.projectId);
    if (!project.toolCachePaths.includes(path)) throw new Refusal("CONFLICT", "it was taken off the list");
    await requireUnmoved(tx, setting, path);
    const copy = { layer, bytes, savedAt: hub.clock.now() };
    await tx
      .insert(toolCaches)
      .values({ projectId: project.id, path, ...copy })
      .onConflictDoUpdate({ target: [toolCaches.projectId, toolCaches.path], set: copy });
    const cacheVersions = sql`${machines.cacheVersions} || jsonb_build_object(${inHome(path)}::text, ${layer}::text)`;
    await tx.update(machines).set({ cacheVersions }).where(eq(machines.id, thread.machineId));
  });
}

/** Saves the tool caches that have changed, and reports on each. */
export async function saveCaches(
  setting: TurnSetting,
  openShell: OpenShell,
  report: (entry: EnvironmentEntry) => void,
): Promise<void> {
  for (const { path, bytes } of await findChanged(openShell, setting.project.toolCachePaths)) {
    await saveCache(setting, openShell, path, bytes).then(
      () => report({ type: "tool_cache_saved", path, bytes }),
      (error) => report({ type: "tool_cache_skipped", path, reason: describeError(error) }),
    );
  }
}
