import { and, eq, lte } from "drizzle-orm";
import type { SeenPull } from "../git/code-host.ts";
import type { Hub } from "../hub.ts";
import { post } from "../outbox/post.ts";
import { chooseReaction } from "../settings/reactions.ts";
import { findSettings } from "../settings/store-settings.ts";
import { inChange } from "../store/change.ts";
import type { Delivery } from "../wakes/tables.ts";
import type { WakeOutcome } from "../wakes/wake-event.ts";
import { fullLabel, pullKey } from "./names.ts";
import { lockPull } from "./records.ts";
import { mergeGrants } from "./tables.ts";
import { tellOwner } from "./tell-owner.ts";

/** Tells a pull request's owner, and whoever granted its merge, that it left the merge queue unmerged. */
export function noteDequeue(hub: Hub, pull: SeenPull, reason: string, delivery: Delivery): Promise<WakeOutcome> {
  const text = `${fullLabel(pull)} was taken out of the merge queue, unmerged (reason: ${reason}; ${pull.url}). Merging it takes a new grant.`;
  const wasQueued = and(eq(mergeGrants.state, "used"), lte(mergeGrants.grantedAt, delivery.createdAt));
  return inChange(hub, async (change) => {
    const owned = await lockPull(change, pull);
    const grants = await change.tx
      .update(mergeGrants)
      .set({ state: "refused" })
      .where(and(eq(mergeGrants.pullKey, pullKey(pull)), wasQueued))
      .returning();
    for (const { replyTo, threadId } of grants)
      if (replyTo) await post(change, replyTo, { type: "notice", markdown: text }, threadId ?? undefined);
    if (!owned)
      return grants.length > 0
        ? { decision: "control", reason: "The grant to merge it has ended" }
        : { decision: "ignore", reason: "No thread owns the pull request" };
    const reaction = chooseReaction("ci", await findSettings(change.tx, owned.thread.ownerId));
    return tellOwner(change, owned.pull, text, { key: `dequeued:${delivery.key}`, reaction });
  });
}
