import { eq } from "drizzle-orm";
import { users } from "../access/tables.ts";
import { markAsData } from "../agent/mark-as-data.ts";
import { findProject } from "../projects/find-project.ts";
import type { Change } from "../store/change.ts";
import { only } from "../store/database.ts";
import { createThread } from "../threads/create-thread.ts";
import { GUARD_RESET } from "../threads/guard.ts";
import { lockThread, updateThread } from "../threads/update-thread.ts";
import { wakeWithin } from "../wakes/wake.ts";
import type { Watch } from "./tables.ts";

/** Starts a locked automation's thread or wakes its standing one, within its daily cap. Gives the changes to its row. */
export async function runAutomation(
  change: Change,
  automation: Watch,
  key: string,
  seen: string,
): Promise<Partial<Watch>> {
  const { hub, tx } = change;
  const { projectId, ownerId, note: title, prompt, timeZone } = automation;
  const day = hub.clock.now().toLocaleDateString("en-CA", { timeZone });
  const runsToday = automation.day === day ? automation.runsToday : 0;
  if (runsToday >= (automation.dailyCap ?? Number.POSITIVE_INFINITY)) return {};
  const owner = only(await tx.select().from(users).where(eq(users.id, ownerId)));
  if (owner.suspended || !(await findProject(tx, owner, projectId))) return { isEnabled: false };

  const thread = automation.threadId
    ? await lockThread(tx, automation.threadId)
    : await createThread(change, { projectId, ownerId, title, kind: "automation" });
  // The daily cap bounds its wakes, so the guard counts each run by itself. One that has paused stays paused.
  if (!thread.isPaused) await updateThread(tx, thread, GUARD_RESET);
  const text = seen ? `${prompt}\n\n${markAsData(automation.kind, null, seen)}` : `${prompt}`;
  await wakeWithin(change, {
    type: "news",
    key,
    target: { threadId: thread.id },
    source: "automation",
    authorName: title,
    text,
    isInstruction: true,
  });
  return { day, runsToday: runsToday + 1, threadId: automation.isStanding ? thread.id : null };
}
