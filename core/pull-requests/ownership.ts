import { and, eq } from "drizzle-orm";
import { fromNow } from "../clock.ts";
import { orIfRefused } from "../errors.ts";
import type { SeenPull } from "../git/code-host.ts";
import { type OwnedPull, pullRequests } from "../git/tables.ts";
import type { Hub } from "../hub.ts";
import { storable } from "../secrets/storable.ts";
import { type Change, inChange } from "../store/change.ts";
import { only } from "../store/database.ts";
import { type Thread, threads } from "../threads/tables.ts";
import { appendEntries } from "../threads/transcript.ts";
import { lockThread } from "../threads/update-thread.ts";
import { pullKey } from "./names.ts";
import { atNewHead, BATCH_MS } from "./plan-look.ts";
import { findPull, isOpenIn, isPull, savePull, updateWaits } from "./records.ts";
import { earliest, ringForLook } from "./schedule-looks.ts";

async function takeOver(change: Change, thread: Thread, before: OwnedPull, changes: Partial<OwnedPull>): Promise<void> {
  const lookAt = earliest(before.lookAt, fromNow(change.hub.clock, before.isInherited ? 0 : BATCH_MS));
  const sharesMachine = and(eq(threads.id, before.threadId), eq(threads.machineId, thread.machineId));
  const isHandover = (await change.tx.$count(threads, sharesMachine)) === 0;
  const fresh = isHandover && { threadId: thread.id, card: null, redRounds: 0, isConflictTold: false };
  const pull = { ...before, ...fresh, ...changes, lookAt };
  await savePull(change, pull);
  if (isHandover) await updateWaits(change, pull, before.threadId);
  change.afterCommit(() => ringForLook(change.hub, pull.key, lookAt));
  // Only a pull request that is new to its owner has had no card.
  const { repository, number, url } = pull;
  if (!pull.card) await appendEntries(change, thread, [{ type: "pull_request", repository, number, url }]);
}

/** Makes a locked thread the one owner of a pull request, which it has either pushed or been asked about. */
export async function adoptPull(
  change: Change,
  thread: Thread,
  seen: SeenPull,
  how: "pushed" | "asked",
): Promise<void> {
  const { hub, tx } = change;
  const now = hub.clock.now();
  const { hasConflict: _, updatedAt, ...facts } = storable(hub.masker, seen);
  const head = atNewHead(undefined, seen.headSha, earliest(updatedAt, now) ?? now, now);
  const row = {
    ...facts,
    ...head,
    key: pullKey(seen),
    threadId: thread.id,
    isInherited: how === "asked",
    createdAt: now,
  };
  const set = { title: facts.title };
  const before = only(
    await tx.insert(pullRequests).values(row).onConflictDoUpdate({ target: pullRequests.key, set }).returning(),
  );
  await takeOver(change, thread, before, {});
}

/** After a thread's push to a branch: its open pull request, whoever opened it, is now that thread's. */
export async function notePush(
  hub: Hub,
  pusher: Thread,
  repository: string,
  branch: string,
  sha: string,
): Promise<void> {
  const isOfBranch = and(isOpenIn(repository), eq(pullRequests.head, branch), eq(pullRequests.isFork, false));
  const isKnown = (await hub.db.$count(pullRequests, isOfBranch)) > 0;
  const found = isKnown ? undefined : await hub.codeHost?.findOpenPullRequest(repository, branch);
  await inChange(hub, async (change) => {
    const thread = await lockThread(change.tx, pusher.id);
    if (found) await adoptPull(change, thread, found, "pushed");
    const now = hub.clock.now();
    for (const pull of await change.tx.select().from(pullRequests).where(isOfBranch).for("update")) {
      await takeOver(change, thread, pull, pull.headSha === sha ? {} : atNewHead(pull, sha, now, now));
    }
  });
}

/**
 * For a thread that is asked to watch a pull request: it becomes the owner, and true comes back, unless there is one.
 * A fork's pull request is left for a thread that holds no secrets.
 */
export async function watchPullRequest(
  hub: Hub,
  watcher: Thread,
  repository: string,
  number: number,
): Promise<boolean> {
  const known = await findPull(hub.db, { repository, number });
  if (known) return known.threadId === watcher.id;
  // The number may be an issue's.
  const seen = await hub.codeHost?.readPullRequest(repository, number).catch(orIfRefused("NOT_FOUND"));
  if (seen?.state !== "open" || seen.isFork) return false;
  return inChange(hub, async (change) => {
    const thread = await lockThread(change.tx, watcher.id);
    if ((await change.tx.$count(pullRequests, isPull(seen))) > 0) return false;
    await adoptPull(change, thread, seen, "asked");
    return true;
  });
}
