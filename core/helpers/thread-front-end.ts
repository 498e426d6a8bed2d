import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { type Sending, THREAD_PLATFORM } from "../outbox/outgoing.ts";
import { inChange } from "../store/change.ts";
import { lockThread } from "../threads/update-thread.ts";
import { endsInTurn, endWait, findWaits } from "../threads/waits.ts";
import type { FrontEnd } from "../wakes/front-end.ts";
import { wakeWithin } from "../wakes/wake.ts";
import { reportsTo } from "./reports-to.ts";
import { waitKindFor } from "./send-to-thread.ts";

async function deliver(hub: Hub, { to, threadId, item, marker }: Sending): Promise<void> {
  const isReport = item.type === "reply" || (item.type === "notice" && (item.outcome || item.isQuestion));
  if (!threadId || !isReport) return;
  await inChange(hub, async (change) => {
    const { tx } = change;
    // Locked, so that a wait cannot turn into a wake between the two looks.
    const from = await lockThread(tx, threadId);
    const found = await findWaits(tx, [from.id, to.id]);
    const waits = found.get(from.id) ?? [];
    const isAwaited = !reportsTo(from, to) || found.get(to.id)?.some(({ key }) => key === from.code);
    // Such as a turn for green checks, after the helper has reported.
    if (!isAwaited && item.type === "notice" && item.outcome === "finished") return;
    const isBlocked = item.type === "reply" ? item.isQuestion : item.outcome !== "finished";
    const isAtWork = from.isDue || from.openTurn !== null || waits.some(endsInTurn);
    const isInterim = reportsTo(from, to) && !isBlocked && isAtWork;
    const state = isInterim ? "is still at work, and says" : isBlocked ? "cannot go on" : "has finished";
    const links = item.type === "reply" ? item.links.map(({ label, url }) => `Pull request ${label}: ${url}`) : [];
    const outstanding = waits.filter((wait) => !endsInTurn(wait)).map(({ label }) => label);
    // The thread before its wait, as a stop does.
    await lockThread(tx, to.id);
    await wakeWithin(change, {
      type: "news",
      key: `report:${marker}`,
      target: { threadId: to.id },
      source: reportsTo(from, to) ? from.kind : "thread",
      authorName: from.code,
      text: [`${from.code} ${state}:`, item.markdown, ...links, ...outstanding].join("\n"),
      reaction: isInterim ? { mode: "context", reason: "The helper has not finished" } : undefined,
      listeners: isInterim ? undefined : await endWait(tx, to.id, waitKindFor(to, from), from.code),
    });
  });
}

/** To the outbox, another thread is one more place to answer. */
export function threadFrontEnd(hub: Hub): FrontEnd {
  const takesNoWebhooks = (): never => {
    throw new Refusal("NOT_FOUND", "There is nothing at this path.");
  };
  return {
    platform: THREAD_PLATFORM,
    maxBodyBytes: 0,
    receive: takesNoWebhooks,
    handle: takesNoWebhooks,
    send: (sending) => deliver(hub, sending),
  };
}
