import { eq } from "drizzle-orm";
import { findCommander } from "../access/people.ts";
import type { User } from "../access/tables.ts";
import { cutMiddle } from "../cut-middle.ts";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import type { Masker } from "../secrets/masker.ts";
import { storable } from "../secrets/storable.ts";
import { type Change, inChange } from "../store/change.ts";
import { only } from "../store/database.ts";
import { selectVisibleThreads } from "../threads/find-thread.ts";
import { type Thread, threads } from "../threads/tables.ts";
import { lockThread, updateThread } from "../threads/update-thread.ts";
import { threadMasker } from "../variables/thread-masker.ts";
import { type Admission, admit } from "./admit.ts";
import { answerWithoutThread } from "./controls.ts";
import { findConversation, parkBehind } from "./conversations.ts";
import { applyEdit, findEditedThreadId } from "./edit-message.ts";
import { holdsOthersMessages } from "./holding.ts";
import { decide } from "./policy.ts";
import { restartConversation, startConversation } from "./start-conversation.ts";
import type { Conversation } from "./tables.ts";
import type { MessageEvent } from "./wake-event.ts";
import { MAX_MESSAGE_CHARACTERS, notAllowed, type Verdict, type WakeEvent, type WakeOutcome } from "./wake-event.ts";

interface Found {
  thread: Thread;
  /** Unless the event named the thread itself, or has just started it. */
  conversation?: Conversation;
}

async function findTarget(change: Change, event: WakeEvent, user: User | undefined): Promise<Found | Verdict> {
  const { target } = event;
  if ("threadId" in target) return { thread: await lockThread(change.tx, target.threadId) };
  const conversation = await findConversation(change.tx, target.conversation);
  if (conversation?.threadId && event.type === "edit")
    return {
      thread: await lockThread(change.tx, await findEditedThreadId(change.tx, conversation.threadId, event.key)),
    };
  if (conversation?.threadId) return { thread: await lockThread(change.tx, conversation.threadId), conversation };
  if (event.type === "control" && user) return answerWithoutThread(change, event, user);
  if (event.type !== "message" || !user) return parkBehind(conversation, "This conversation has no thread");
  const started = await startConversation(change, target.conversation, conversation, event, user);
  return "decision" in started ? started : { thread: started };
}

/** Whoever can speak in a private thread's conversation can read it there, and so takes part. */
async function isOpenTo({ tx }: Change, { thread, conversation }: Found, user: User): Promise<boolean> {
  if (conversation && thread.participants && !thread.participants.includes(user.id)) {
    await updateThread(tx, thread, { participants: [...thread.participants, user.id] });
  }
  return (await selectVisibleThreads(tx, user, eq(threads.id, thread.id))).length > 0;
}

/** A thread keeps its model, so one that cannot work would fail every turn. The words may also be mere prose. */
async function dropUnknownModel(hub: Hub, event: MessageEvent): Promise<void> {
  const { start } = event;
  if (!start?.model) return;
  await hub.models.find(start.model).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    event.start = { ...start, model: undefined };
    event.hint = `\`model=\` was read as text. ${error.message}`;
  });
}

/** Looks a fact up once for all the events of one change. */
type Recall = <Fact>(key: string, lookUp: () => Promise<Fact>) => Promise<Fact>;

function createRecall(): Recall {
  const known = new Map<string, Promise<unknown>>();
  return <Fact>(key: string, lookUp: () => Promise<Fact>) =>
    (known.get(key) ?? known.set(key, lookUp()).get(key)) as Promise<Fact>;
}

/** Finds an event's author and thread, and what the policy makes of it. An outcome means that nothing is left to do. */
async function judge(change: Change, given: WakeEvent, recall: Recall): Promise<Admission | WakeOutcome> {
  const { hub, tx } = change;
  if (given.type !== "news" && "text" in given && (given.text?.length ?? 0) > MAX_MESSAGE_CHARACTERS) {
    throw new Refusal("PAYLOAD_TOO_LARGE", `A message may have ${MAX_MESSAGE_CHARACTERS} characters at most.`);
  }
  const event = storable(hub.masker, given);
  if (event.type === "news") event.text = cutMiddle(event.text, MAX_MESSAGE_CHARACTERS);
  if (event.type === "message") await dropUnknownModel(hub, event);
  let user: User | undefined;
  if ("author" in event) {
    const { author } = event;
    user =
      "user" in author
        ? author.user
        : await recall(`user ${author.person.externalId} ${author.person.standing}`, () =>
            findCommander(change, author.person),
          );
    if (!user && "person" in author) return notAllowed(author.person);
  }
  if (user?.suspended) return { decision: "ignore", reason: "The author has been suspended" };
  const found = await recall("target", () => findTarget(change, event, user));
  if ("decision" in found) return found;

  // A thread's own secrets can be looked for only once it is known, which for `!new` is later still.
  async function maskFor(thread: Thread): Promise<Masker> {
    const masker = await recall(`masker ${thread.id}`, () => threadMasker(hub, tx, thread));
    if (masker !== hub.masker) Object.assign(event, storable(masker, event));
    return masker;
  }
  if (event.type === "edit") return maskFor(found.thread).then(() => applyEdit(change, found.thread, event));

  const isOpenToAuthor = !user || (await recall(`open to ${user.id}`, () => isOpenTo(change, found, user)));
  const restarted =
    event.type === "message" && event.startsAfresh && found.conversation && user && isOpenToAuthor
      ? await restartConversation(change, found.conversation, found.thread, event, user)
      : undefined;
  if (restarted && "decision" in restarted) return restarted;
  const { thread, conversation }: Found = restarted ? { thread: restarted } : found;
  const masker = await maskFor(thread);
  const isHeld =
    user !== undefined && user.id !== thread.ownerId && (await recall("holds", () => holdsOthersMessages(tx, thread)));
  const verdict = decide(event, {
    now: hub.clock.now(),
    thread,
    isOpenToAuthor,
    isFromBeforeThread: event.type !== "news" && event.sentAtMicros < (conversation?.sinceMicros ?? 0),
    isMuted: conversation?.isMuted ?? false,
    needsOwnersLeave: isHeld,
  });
  return verdict.decision === "ignore"
    ? { ...verdict, thread }
    : { thread, event, user, isHeld: isHeld || verdict.decision === "hold", verdict, masker };
}

async function wakeAll(change: Change, events: WakeEvent[]): Promise<WakeOutcome[]> {
  const recall = createRecall();
  const judged: (Admission | WakeOutcome)[] = [];
  for (const event of events) judged.push(await judge(change, event, recall));
  const outcomes = await admit(
    change,
    judged.filter((each) => "verdict" in each),
  );
  return judged.map((each) => ("verdict" in each ? only(outcomes.splice(0, 1)) : each));
}

/** `wake`, as part of a larger change. */
export async function wakeWithin(change: Change, event: WakeEvent): Promise<WakeOutcome> {
  return only(await wakeAll(change, [event]));
}

/** The one way into a thread. An event that is given twice has its effect once. */
export function wake(hub: Hub, event: WakeEvent): Promise<WakeOutcome> {
  return inChange(hub, (change) => wakeWithin(change, event));
}

/** `wake` for a burst of plain replies in one conversation that has a thread, which share their look-ups and their commit. */
export function wakeWithReplies(hub: Hub, replies: MessageEvent[]): Promise<WakeOutcome[]> {
  return inChange(hub, (change) => wakeAll(change, replies));
}
