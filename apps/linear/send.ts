import { RetryLater } from "../../core/errors.ts";
import type { Progress, Sending } from "../../core/outbox/outgoing.ts";
import { linearThreadOf } from "../../handlers/linear/names.ts";
import {
  ANSWERED_IN_COMMENT,
  toActivity,
  toProgressActivities,
  type Words,
} from "../../handlers/linear/to-activity.ts";
import { createActivity, createOnce, toId } from "./activities.ts";
import type { LinearConnection } from "./connection.ts";
import { findLinearConversation, isTurnRunning, saveLinearConversation } from "./conversations.ts";
import { uploadFile } from "./files.ts";
import { readComment } from "./issues.ts";
import { addLink, introduceThread, toPullRequestLink } from "./links.ts";

async function say({ hub, api }: LinearConnection, sending: Sending, words: Words): Promise<void> {
  const { to, marker } = sending;
  const [conversation, isRunning] = await Promise.all([findLinearConversation(hub.db, to), isTurnRunning(hub.db, to)]);
  const activity = toActivity(words, isRunning);
  if (conversation?.sessionId) {
    // An earlier attempt may have made it a comment, before the session was known.
    const isCommented = sending.isRepeat && (await readComment(api, toId(marker)));
    const said = isCommented ? toActivity(ANSWERED_IN_COMMENT, isRunning) : activity;
    return createActivity(api, conversation.sessionId, marker, said);
  }
  await sending.requireClaim();
  const { issueId, rootId: parentId } = linearThreadOf(to);
  await createOnce(marker, (id) => api.sdk.createComment({ id, issueId, parentId, body: activity.body }));
  await saveLinearConversation(hub.db, to, { hasCommented: true });
}

async function showProgress(linear: LinearConnection, { to, marker }: Sending, progress: Progress): Promise<void> {
  await introduceThread(linear, to, progress);
  const { sessionId } = (await findLinearConversation(linear.hub.db, to)) ?? {};
  if (!sessionId || linear.api.isScarce()) return;
  for (const activity of toProgressActivities(progress))
    await createActivity(linear.api, sessionId, `${marker}:${activity.type}`, activity);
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
