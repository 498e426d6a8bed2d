import { and, eq, gt, inArray, sql } from "drizzle-orm";
import { fromNow, MINUTE_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { projects } from "../projects/tables.ts";
import type { Queryable } from "../store/database.ts";
import { snapshotSettings } from "./tables.ts";

/** Changes within this time share one check. Later ones never put it off, so a busy branch still gets snapshots. */
export const DEBOUNCE_MS = 2 * MINUTE_MS;

export async function checkSnapshotSoon(hub: Hub, db: Queryable, projectIds: string[]): Promise<void> {
  const checkAt = fromNow(hub.clock, DEBOUNCE_MS);
  await db
    .update(snapshotSettings)
    .set({ checkAt })
    .where(and(inArray(snapshotSettings.projectId, projectIds), gt(snapshotSettings.checkAt, checkAt)));
}

/** Someone pushed. Where a project follows the default branch, the check itself finds out whether that was the one. */
export async function noteBranchMoved(hub: Hub, repository: string, branch: string): Promise<void> {
  const mayBeBase = sql`exists (select from jsonb_array_elements(${projects.repositories}) as listed
    where lower(listed->>'name') = lower(${repository}) and coalesce(listed->>'baseBranch', ${branch}) = ${branch})`;
  const found = await hub.db
    .select({ id: projects.id })
    .from(projects)
    .innerJoin(snapshotSettings, eq(snapshotSettings.projectId, projects.id))
    .where(and(snapshotSettings.enabled, mayBeBase));
  await checkSnapshotSoon(
    hub,
    hub.db,
    found.map(({ id }) => id),
  );
}
