import { findActiveUser } from "../access/require-user.ts";
import { markAsData } from "../agent/mark-as-data.ts";
import { findProject } from "../projects/find-project.ts";
import type { Change } from "../store/change.ts";
import { requestedBy } from "../threads/askers.ts";
import { createThread } from "../threads/create-thread.ts";
import { GUARD_RESET } from "../threads/guard.ts";
import { lockThread, updateThread } from "../threads/update-thread.ts";
import { wakeWithin } from "../wakes/wake.ts";
import type { ChannelAccess } from "./channel-access.ts";
import type { Watch } from "./tables.ts";

/** The day in an automation's time zone, and its runs so far on that day. */
export function countRuns({ day: counted, runsToday, timeZone }: Watch, now: Date): { day: string; runsToday: number } {
  const day = now.toLocaleDateString("en-CA", { timeZone });
  return { day, runsToday: counted === day ? runsToday : 0 };
}

/** Starts a locked automation's thread or wakes its standing one, within its daily cap. Gives the changes to its row. */
export async function runAutomation(
  change: Change,
  automation: Watch,
  key: string,
  seen: string,
  { isPrivate, suitsThread }: ChannelAccess = { isPrivate: false, suitsThread: true },
): Promise<Partial<Watch>> {
  const { hub, tx } = change;
  const { projectId, ownerId, note: title, prompt } = automation;
  const { day, runsToday } = countRuns(automation, hub.clock.now());
  if (runsToday >= (automation.dailyCap ?? Number.POSITIVE_INFINITY)) return {};
  const owner = await findActiveUser(tx, ownerId);
  if (!owner || !(await findProject(tx, owner, projectId))) return { isEnabled: false };

  const standing = automation.threadId ? await lockThread(tx, automation.threadId) : undefined;
  const kept = standing?.archived || !suitsThread ? undefined : standing;
  // Its prompts would pile up unread, to be obeyed all at once.
  if (kept?.isPaused) return {};
  const participants = isPrivate ? [ownerId] : null;
  const thread = kept ?? (await createThread(change, { projectId, ownerId, title, participants, kind: "automation" }));
  // The daily cap bounds its wakes, so the guard counts each run by itself. A run has the rights of the prompt's
  // author, whoever wrote to the thread last.
  await updateThread(tx, thread, { ...GUARD_RESET, ...(await requestedBy(tx, thread, [ownerId])) });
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
