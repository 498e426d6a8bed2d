import { and, desc, eq, getTableColumns, isNull, or, type SQL, sql } from "drizzle-orm";
import type { User } from "../access/tables.ts";
import { planLatestIds } from "../projects/latest-open.ts";
import type { Queryable } from "../store/database.ts";
import { selectVisibleThreads } from "../threads/find-thread.ts";
import { threads } from "../threads/tables.ts";
import { deliveries } from "./tables.ts";

/** Those of the threads that a user may see and, for an admin, those that reached no thread. */
export function isVisibleTo(db: Queryable, user: User): SQL | undefined {
  const visible = selectVisibleThreads(db, user, eq(threads.id, deliveries.threadId)).getSQL();
  // The offset keeps PostgreSQL from listing every visible thread first.
  return or(sql`exists (${visible} offset 0)`, user.role === "admin" ? isNull(deliveries.threadId) : undefined);
}

const BY_PLATFORM = [deliveries.platform, deliveries.id];

/** Two conditions, each with its index, that between them give a platform's deliveries. */
function fromPlatform(platform: string): SQL[] {
  // With a plain `=`, PostgreSQL would go back by id alone, past any number of the other platforms' rows.
  const isItsOwn = sql`platform = any(array[${platform}])`;
  return [sql`${isItsOwn} and state = 'pending'`, sql`${isItsOwn} and state <> 'pending'`];
}

export async function findLastDelivery(db: Queryable, platform: string): Promise<{ event: string; at: Date } | null> {
  const lastIds = fromPlatform(platform).map((part) =>
    db
      .select({ id: deliveries.id })
      .from(deliveries)
      .where(part)
      .orderBy(...BY_PLATFORM.map(desc))
      .limit(1),
  );
  const [last] = await db
    .select({ event: deliveries.event, at: deliveries.createdAt })
    .from(deliveries)
    .where(eq(deliveries.id, sql`greatest${lastIds}`));
  return last ?? null;
}

/** A page of the deliveries that a user may see, newest first. It has no bodies. */
export async function listDeliveries(
  db: Queryable,
  user: User,
  { wanted, platform, limit }: { wanted: SQL | undefined; platform?: string; limit: number },
) {
  const { id, projectId } = deliveries;
  const list = { projectId, isVisible: isVisibleTo(db, user), order: [id] };
  const lists = platform
    ? fromPlatform(platform).map((part) => ({ ...list, wanted: and(wanted, part), wantedOrder: BY_PLATFORM }))
    : [{ ...list, wanted }];
  const plans = await Promise.all(lists.map((one) => planLatestIds(db, user, one, limit)));
  const { body: _, lane: conversation, ...columns } = getTableColumns(deliveries);
  const threadCode = sql<string | null>`(select code from ${threads} where id = thread_id)`;
  return db
    .select({ ...columns, conversation, threadCode })
    .from(deliveries)
    .where(sql`${id} = any(array((${sql.join(plans, sql`) union all (`)})))`)
    .orderBy(desc(id))
    .limit(limit);
}
