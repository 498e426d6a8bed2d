import type { Hub } from "../hub.ts";
import { type Address, isOnPlatform, type Progress, withoutRepeats } from "../outbox/outgoing.ts";
import { post } from "../outbox/post.ts";
import type { Change } from "../store/change.ts";
import { findUnread } from "./inbox.ts";
import type { Thread } from "./tables.ts";
import { findWaits } from "./waits.ts";

export function threadUrl(hub: Hub, thread: Pick<Thread, "code">): string | undefined {
  return hub.config.ROUSE_URL && `${hub.config.ROUSE_URL}/threads/${thread.code}`;
}

/** Where the last turn speaks. One that ran away speaks at home too, as a helper's always does. */
export function turnDestinations({ turnPlaces, turnListeners, isPaused, home }: Thread): Address[] {
  const goesHome = home && (isPaused || !isOnPlatform(home));
  return withoutRepeats([...turnPlaces, ...turnListeners, ...(goesHome ? [home] : [])]);
}

/** The same, less other threads. */
export function platformDestinations(thread: Thread): Address[] {
  return turnDestinations(thread).filter(isOnPlatform);
}

export async function postProgress(
  change: Change,
  thread: Thread,
  state: Progress["state"],
  { thought, actions }: Pick<Progress, "thought" | "actions"> = { thought: undefined, actions: [] },
): Promise<void> {
  const destinations = platformDestinations(thread);
  if (destinations.length === 0) return;
  const waits = state === "working" ? [] : ((await findWaits(change.tx, [thread.id])).get(thread.id) ?? []);
  const waitingOn = state === "queued" ? ["Waiting for the workspace image"] : waits.map(({ label }) => label);
  const { lastTurn: turn, code, title } = thread;
  const item: Progress = {
    type: "progress",
    turn,
    code,
    title,
    url: threadUrl(change.hub, thread),
    state,
    thought,
    actions,
    waitingOn,
  };
  for (const to of destinations) await post(change, to, item, thread.id);
}

/** The same for a turn that has not begun, in the place of the last message that waits for it. */
export async function postQueuedProgress(change: Change, thread: Thread, state: "queued" | "stopped"): Promise<void> {
  const places = (await findUnread(change.tx, thread.id)).flatMap(({ replyTo }) => replyTo ?? []);
  const coming = { lastTurn: thread.lastSeq + 1, turnPlaces: places.slice(-1), turnListeners: [] };
  await postProgress(change, { ...thread, ...coming }, state);
}
