import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { type Sending, THREAD_PLATFORM } from "../outbox/outgoing.ts";
import { inChange } from "../store/change.ts";
import { lockThread } from "../threads/update-thread.ts";
import { endWait, findWaits } from "../threads/waits.ts";
import type { FrontEnd } from "../wakes/front-end.ts";
import { wakeWithin } from "../wakes/wake.ts";
import { reportsTo } from "./send-to-thread.ts";

/** Waits that are sure to end in another turn, and so in another report. */
const SURE_WAITS = ["timer", "command", "subagent", "crew"];

async function deliver(hub: Hub, { to, threadId, item, marker }: Sending): Promise<void> {
  const endsTurn = item.type === "reply" || (item.type === "notice" && item.outcome !== undefined);
  if (!threadId || !endsTurn) return;
  await inChange(hub, async (change) => {
    const { tx } = change;
    // Locked, so that a wait cannot turn into a wake between the two looks.
    const from = await lockThread(tx, threadId);
    const waits = (await findWaits(tx, [from.id])).get(from.id) ?? [];
    const isBlocked = item.type === "reply" ? item.isQuestion : item.outcome !== "finished";
    const isAtWork = from.isDue || from.openTurn !== null || waits.some(({ kind }) => SURE_WAITS.includes(kind));
    const isInterim = reportsTo(from, to) && !isBlocked && isAtWork;
    const links =
      item.type === "reply" ? item.links.map(({ label, url }) => `\nPull request ${label}: ${url}`).join("") : "";
    await wakeWithin(change, {
      type: "news",
      key: `report:${marker}`,
      target: { threadId: to.id },
      source: reportsTo(from, to) ? from.kind : "thread",
      authorName: from.code,
      text: `${from.code} ${isInterim ? "is still at work, and says" : isBlocked ? "cannot go on" : "has finished"}:\n${item.markdown}${links}`,
      reaction: isInterim ? { mode: "context", reason: "The helper has not finished" } : undefined,
    });
    if (!isInterim) await endWait(tx, to.id, from.kind, from.code);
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
