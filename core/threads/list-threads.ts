import { and, desc, eq, type SQL, sql } from "drizzle-orm";
import type { User } from "../access/tables.ts";
import { openTo } from "../projects/find-project.ts";
import { planLatestIds } from "../projects/latest-open.ts";
import { projects } from "../projects/tables.ts";
import type { Queryable } from "../store/database.ts";
import { isThreadVisibleTo } from "./find-thread.ts";
import { planMatches } from "./search.ts";
import { type Thread, threads } from "./tables.ts";
import { WHOLE_HUB } from "./words.ts";

const ORDER = [threads.activeAt, threads.position];
const MAX_SCOPES = 50;

export interface Listing {
  projectId?: string;
  ownerId?: string;
  archived?: boolean;
  search?: string;
  condition?: SQL;
  limit: number;
}

/** The narrowest part of the index of words that has all the listed threads. */
async function findScopes(db: Queryable, user: User, { projectId, ownerId }: Listing): Promise<string[]> {
  const scope = ownerId ?? projectId;
  if (scope || !openTo(user)) return [scope ?? WHOLE_HUB];
  const open = await db.select({ id: projects.id }).from(projects).where(openTo(user));
  return open.length > MAX_SCOPES ? [WHOLE_HUB] : open.map(({ id }) => id);
}

/** A page of the threads that a user may see, the latest to be active first. */
export async function listThreads(db: Queryable, user: User, listing: Listing): Promise<Thread[]> {
  const { projectId, ownerId, archived, search, condition, limit } = listing;
  const wanted = and(
    projectId ? eq(threads.projectId, projectId) : undefined,
    ownerId ? eq(threads.ownerId, ownerId) : undefined,
    archived === undefined ? undefined : archived ? sql`${threads.archived}` : sql`not ${threads.archived}`,
    condition,
  );
  const list = { projectId: threads.projectId, wanted, isVisible: isThreadVisibleTo(user), order: ORDER };
  const ids = search
    ? planMatches(list, { query: search, scopes: await findScopes(db, user, listing), archived }, limit)
    : await planLatestIds(db, user, list, limit);
  return db
    .select()
    .from(threads)
    .where(sql`${threads.id} = any(array(${ids}))`)
    .orderBy(...ORDER.map(desc))
    .limit(limit);
}
