import { eq } from "drizzle-orm";
import { findCommander } from "../access/people.ts";
import type { User } from "../access/tables.ts";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { storable } from "../secrets/storable.ts";
import { type Change, inChange } from "../store/change.ts";
import { selectVisibleThreads } from "../threads/find-thread.ts";
import { type Thread, threads } from "../threads/tables.ts";
import { lockThread } from "../threads/update-thread.ts";
import { applyVerdict } from "./apply-verdict.ts";
import { findConversation } from "./conversations.ts";
import { decide } from "./policy.ts";
import { startConversation } from "./start-conversation.ts";
import { MAX_MESSAGE_CHARACTERS, type Verdict, type WakeEvent, type WakeOutcome } from "./wake-event.ts";

async function findTarget(
  change: Change,
  event: WakeEvent,
  user: User | undefined,
): Promise<{ thread: Thread; sinceMicros: number } | Verdict> {
  const { target } = event;
  if ("threadId" in target) return { thread: await lockThread(change.tx, target.threadId), sinceMicros: 0 };
  const known = await findConversation(change.tx, target.conversation);
  if (known?.threadId) return { thread: await lockThread(change.tx, known.threadId), sinceMicros: known.sinceMicros };
  if (event.type !== "message" || !user) return { decision: "park", reason: "This conversation has no thread" };
  const started = await startConversation(change, target.conversation, known, event, user);
  return "decision" in started ? started : { thread: started, sinceMicros: 0 };
}

/** `wake`, as part of a larger change. */
export async function wakeWithin(change: Change, given: WakeEvent): Promise<WakeOutcome> {
  if (given.type === "message" && given.text.length > MAX_MESSAGE_CHARACTERS) {
    throw new Refusal("PAYLOAD_TOO_LARGE", `A message may have ${MAX_MESSAGE_CHARACTERS} characters at most.`);
  }
  const event = storable(change.hub.masker, given);
  let user: User | undefined;
  if (event.type !== "news") {
    const { author } = event;
    user = "user" in author ? author.user : await findCommander(change, author.person);
    if (!user && "person" in author) {
      return { decision: "ignore", reason: `The author (${author.person.standing}) has not been allowed by an admin` };
    }
  }
  const found = await findTarget(change, event, user);
  if ("decision" in found) return found;

  const { thread, sinceMicros } = found;
  const verdict = decide(event, {
    thread,
    isOpenToAuthor: !user || (await selectVisibleThreads(change.tx, user, eq(threads.id, thread.id))).length > 0,
    isFromBeforeThread: event.type !== "news" && event.sentAtMicros < sinceMicros,
  });
  return verdict.decision === "ignore" ? { ...verdict, thread } : applyVerdict(change, thread, event, user, verdict);
}

/** The one way into a thread. An event that is given twice has its effect once. */
export function wake(hub: Hub, event: WakeEvent): Promise<WakeOutcome> {
  return inChange(hub, (change) => wakeWithin(change, event));
}
