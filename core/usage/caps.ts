import { and, eq, getTableColumns, inArray, type SQL, sql } from "drizzle-orm";
import type { Clock } from "../clock.ts";
import { post } from "../outbox/post.ts";
import { builtOnce } from "../store/built-once.ts";
import type { Change } from "../store/change.ts";
import type { Queryable } from "../store/database.ts";
import type { Thread } from "../threads/tables.ts";
import { appendEntries } from "../threads/transcript.ts";
import { lockThread } from "../threads/update-thread.ts";
import { monthOf } from "./record-usage.ts";
import { type SpendingCap, spending, spendingCaps } from "./tables.ts";

const WARNING_SHARE = 0.8;
const WHOSE = { org: "The organization", project: "This project", user: "This thread's owner" };

export type CapUse = SpendingCap & { spent: number };

export function capState({ dollars, spent }: Pick<CapUse, "dollars" | "spent">): "fine" | "warning" | "reached" {
  if (spent >= dollars) return "reached";
  return spent >= dollars * WARNING_SHARE ? "warning" : "fine";
}

const CAP_USE = {
  ...getTableColumns(spendingCaps),
  spent: sql<number>`(
    select coalesce(sum(dollars), 0) from ${spending}
    where subject = spending_caps.subject and month = ${sql.placeholder("month")})`,
};

function selectCaps(db: Queryable, condition?: SQL) {
  return db.select(CAP_USE).from(spendingCaps).where(condition).orderBy(spendingCaps.scope, spendingCaps.subject);
}

/** Caps, each with what has been spent under it in this calendar month (UTC). */
export function findCaps(db: Queryable, clock: Clock, condition?: SQL): Promise<CapUse[]> {
  return selectCaps(db, condition).execute({ month: monthOf(clock.now()) });
}

const selectCapsOver = builtOnce(CAP_USE, (db) =>
  selectCaps(db, inArray(spendingCaps.subject, ["org", sql.placeholder("projectId"), sql.placeholder("ownerId")])),
);

// With no sums: the thread may be talking on a public repository.
const describe = ({ scope }: CapUse, state: string): string => `${WHOSE[scope]} ${state} monthly spending cap.`;

async function warnOnce(change: Change, spender: Thread, cap: CapUse): Promise<void> {
  const month = monthOf(change.hub.clock.now());
  if (cap.warnedIn === month) return;
  // Only another agent would hear a helper. The thread is locked before the cap, as it would do itself.
  const topId = spender.payers.at(-1);
  const thread = topId ? await lockThread(change.tx, topId) : spender;
  const { count } = await change.tx
    .update(spendingCaps)
    .set({ warnedIn: month })
    .where(and(eq(spendingCaps.subject, cap.subject), sql`${spendingCaps.warnedIn} is distinct from ${month}`));
  if (count === 0) return;
  const text = `${describe(cap, `has used ${WARNING_SHARE * 100}% of the`)} Threads pause when it is reached.`;
  await appendEntries(change, thread, [{ type: "warning", text }]);
  if (thread.home) await post(change, thread.home, { type: "notice", markdown: text }, thread.id);
}

/** Before a locked thread's next model call: warns of a cap that is near, and says why to pause if one is reached. */
export async function checkCaps(change: Change, thread: Thread): Promise<string | undefined> {
  const { projectId, ownerId } = thread;
  const caps = await selectCapsOver(change.tx, { projectId, ownerId, month: monthOf(change.hub.clock.now()) });
  const reached = caps.find((cap) => capState(cap) === "reached");
  if (reached)
    return `${thread.code} is paused. ${describe(reached, "has reached the")} Once an admin has raised it, or next month, send a message to carry on.`;
  for (const cap of caps) if (capState(cap) === "warning") await warnOnce(change, thread, cap);
  return undefined;
}
