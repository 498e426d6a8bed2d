import { and, eq } from "drizzle-orm";
import { RetryLater } from "../../core/errors.ts";
import type { Address, Progress, Sending } from "../../core/outbox/outgoing.ts";
import { threads } from "../../core/threads/tables.ts";
import { linearThreadOf } from "../../handlers/linear/names.ts";
import {
  type Activity,
  ANSWERED_IN_COMMENT,
  toActivity,
  toProgressActivities,
  toSilentEnding,
  type Words,
} from "../../handlers/linear/to-activity.ts";
import { createActivity, createOnce, toId } from "./activities.ts";
import type { LinearConnection } from "./connection.ts";
import { findLinearConversation, isEndingQueued, isTurnRunning, saveLinearConversation } from "./conversations.ts";
import { uploadFile } from "./files.ts";
import { readComment } from "./issues.ts";
import { addLink, introduceThread, toPullRequestLink } from "./links.ts";
import type { LinearConversation } from "./tables.ts";

/** Adds to a conversation's session. The record errs towards busy, since an activity may arrive although its call fails. */
async function addActivity(
  { hub, api }: LinearConnection,
  to: Address,
  { sessionId, isWorking }: LinearConversation,
  name: string,
  activity: Activity,
): Promise<void> {
  if (!sessionId) return;
  const isFinal = activity.type !== "thought" && activity.type !== "action";
  if (!isFinal && !isWorking) await saveLinearConversation(hub.db, to, { isWorking: true });
  await createActivity(api, sessionId, name, activity);
  if (isFinal && isWorking) await saveLinearConversation(hub.db, to, { isWorking: false });
}

async function say(linear: LinearConnection, sending: Sending, words: Words): Promise<void> {
  const { hub, api } = linear;
  const { to, marker } = sending;
  const [conversation, isRunning] = await Promise.all([findLinearConversation(hub.db, to), isTurnRunning(hub.db, to)]);
  const activity = toActivity(words, isRunning);
  if (conversation?.sessionId) {
    // An earlier attempt may have made it a comment, before the session was known.
    const isCommented = sending.isRepeat && (await readComment(api, toId(marker)));
    const said = isCommented ? toActivity(ANSWERED_IN_COMMENT, isRunning) : activity;
    return addActivity(linear, to, conversation, marker, said);
  }
  await sending.requireClaim();
  const { issueId, rootId: parentId } = linearThreadOf(to);
  await createOnce(marker, (id) => api.sdk.createComment({ id, issueId, parentId, body: activity.body }));
  await saveLinearConversation(hub.db, to, { hasCommented: true });
}

async function showProgress(
  linear: LinearConnection,
  { to, marker, threadId }: Sending,
  progress: Progress,
): Promise<void> {
  const { db } = linear.hub;
  await introduceThread(linear, to, progress);
  const conversation = await findLinearConversation(db, to);
  if (!conversation) return;
  if (progress.state === "finished" && conversation.isWorking && threadId && !(await isEndingQueued(db, to))) {
    const isAsking = (await db.$count(threads, and(eq(threads.id, threadId), eq(threads.isAsking, true)))) > 0;
    return addActivity(linear, to, conversation, marker, toSilentEnding(progress, isAsking));
  }
  if (linear.api.isScarce()) return;
  for (const activity of toProgressActivities(progress))
    await addActivity(linear, to, conversation, `${marker}:${activity.type}`, activity);
}

export async function sendToLinear(linear: LinearConnection, sending: Sending): Promise<void> {
  const { api } = linear;
  const { item, to, marker } = sending;
  switch (item.type) {
    case "acknowledge":
      return createOnce(marker, (id) => api.sdk.createReaction({ id, commentId: item.messageRef, emoji: "eyes" }));
    case "progress":
      // Old news is not worth holding the answer up for.
      return showProgress(linear, sending, item).catch((error) => {
        if (item.state !== "working" || !(error instanceof RetryLater)) throw error;
      });
    case "pull_request":
      return addLink(linear, to, toPullRequestLink(item));
    case "file": {
      const markdown = `${item.caption}\n\n${await uploadFile(linear, item.attachment)}`;
      return say(linear, sending, { type: "reply", markdown, links: [], isQuestion: false });
    }
    case "reply":
      for (const link of item.links) await addLink(linear, to, link);
      return say(linear, sending, item);
    case "hint":
    case "notice":
    case "confirm_merge":
      return say(linear, sending, item);
  }
}
