import { and, eq, inArray, isNotNull } from "drizzle-orm";
import { findAccount } from "../../core/access/people.ts";
import { projects } from "../../core/projects/tables.ts";
import { fullLabel, type PullName } from "../../core/pull-requests/names.ts";
import { lockPull, savePull } from "../../core/pull-requests/records.ts";
import { chooseReaction } from "../../core/settings/reactions.ts";
import { findSettings } from "../../core/settings/store-settings.ts";
import type { Change } from "../../core/store/change.ts";
import { GUARD_RESET } from "../../core/threads/guard.ts";
import { messages } from "../../core/threads/tables.ts";
import { lockThread, updateThread } from "../../core/threads/update-thread.ts";
import { holdsOthersMessages, reachesComputer } from "../../core/wakes/holding.ts";
import { wakeWithin } from "../../core/wakes/wake.ts";
import type { NewsEvent, WakeOutcome } from "../../core/wakes/wake-event.ts";
import { githubAddress, PLATFORM } from "../../handlers/github/address.ts";
import { type Heard, saysSomething } from "../../handlers/github/hear-remark.ts";
import { isBot } from "../../handlers/github/objects.ts";
import { describeRemark, type Remark, remarkKey } from "../../handlers/github/remarks.ts";
import { decline } from "./decline.ts";
import type { Venue } from "./venue.ts";

const NO_ANSWER = "The thread that listens here is private, and will not answer this. It has kept your words.";

type Listened = Venue & { threadId: string };

/** Records whether a person approves, if the remark is a review that says. */
export async function noteVerdict(change: Change, name: PullName, { author, verdict }: Remark): Promise<void> {
  if (verdict !== "approved" && verdict !== "changes_requested" && verdict !== "dismissed") return;
  const { pull } = (await lockPull(change, name)) ?? {};
  if (!pull) return;
  const { [author.login]: _, ...others } = pull.reviewers;
  await savePull(change, {
    ...pull,
    reviewers: verdict === "dismissed" ? others : { ...others, [author.login]: verdict },
  });
}

/** A remark that is delivered late may have come with a later mention, as its background. */
async function notYetGiven({ tx }: Change, { name, threadId }: Listened, heard: Heard[]): Promise<Heard[]> {
  if (heard.length === 0) return [];
  const keyOf = ({ remark }: Heard) => remarkKey(name.repository, remark);
  const given = await tx
    .select({ key: messages.key })
    .from(messages)
    .where(and(eq(messages.threadId, threadId), inArray(messages.key, heard.map(keyOf))));
  return heard.filter((one) => !given.some(({ key }) => key === keyOf(one)));
}

/**
 * Gives a thread, as data and in one piece, what one author said without addressing it. `asks` are mentions from
 * someone who may not see the thread: they arrive the same way, and get a turn to themselves, which answers where
 * they were made.
 */
export async function giveFeedback(
  change: Change,
  venue: Listened,
  heard: Heard[],
  asks: Heard[],
): Promise<WakeOutcome[]> {
  const { name, subject, conversation, threadId } = venue;
  const said = [...(await notYetGiven(change, venue, heard)), ...asks]
    .filter(saysSomething)
    .map(({ remark }) => remark);
  const [first] = said;
  if (!first) return [];
  const { author, reviewId } = first;
  const thread = await lockThread(change.tx, threadId);
  const setting = chooseReaction(
    isBot(author) ? { bot: author.login } : "humanFeedback",
    await findSettings(change.tx, thread.ownerId),
  );
  const hasMembers = and(eq(projects.id, thread.projectId), isNotNull(projects.members));
  const isGuarded =
    asks.length > 0 &&
    ((await holdsOthersMessages(change.tx, thread)) || (await change.tx.$count(projects, hasMembers)) > 0);
  const needsOwnersLeave =
    (setting.mode !== "ignore" || asks.length > 0) &&
    (await reachesComputer(change.tx, thread)) &&
    (await findAccount(change.tx, { platform: PLATFORM, externalId: String(author.id) }))?.user.id !== thread.ownerId;
  const table: [applies: boolean, reaction: NewsEvent["reaction"]][] = [
    [needsOwnersLeave, { mode: "hold", reason: "The thread works on its owner's computer, who must allow this" }],
    [isGuarded, { mode: "context", reason: "The thread is closed to the author, and takes no orders from outside" }],
    [asks.length > 0, { mode: "react", reason: "A mention from outside a private thread" }],
    [setting.mode !== "react", setting],
    [conversation?.isMuted === true, { mode: "context", reason: "The conversation is muted" }],
    [!subject.isPull, { mode: "context", reason: "A comment on an issue that does not mention the agent" }],
  ];
  const reaction = table.find(([applies]) => applies)?.[1] ?? setting;
  const replyTo = asks[0] && githubAddress(name, asks[0].remark.place?.topId);
  // What is only kept is read in someone else's turn, whose answer is not for here.
  const isAnswered = replyTo !== undefined && reaction.mode === "react" && !thread.archived && !thread.isPaused;
  const key = `${remarkKey(name.repository, reviewId ? { kind: "review", id: reviewId } : first)}:feedback`;
  const outcome = await wakeWithin(change, {
    type: "news",
    key,
    target: { threadId },
    source: PLATFORM,
    authorName: author.login,
    text: [`On ${fullLabel(name)} (${first.url}):`, ...said.map(describeRemark)].join("\n\n"),
    reaction,
    ...(isAnswered && { replyTo, isQueued: true }),
  });
  if (outcome.decision === "ignore") return [outcome];
  if (replyTo && !isAnswered) await decline(change, { key, replyTo }, NO_ANSWER);

  // A reviewer's word shows that a person is still there, as a message does.
  const wakes = outcome.decision === "steer" || outcome.decision === "queue";
  const attended = { ...(wakes && GUARD_RESET), lastPersonAt: change.hub.clock.now() };
  if (!isBot(author) && outcome.thread) await updateThread(change.tx, outcome.thread, attended);
  return [outcome];
}
