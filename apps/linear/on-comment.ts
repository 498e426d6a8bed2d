import { wake } from "../../core/wakes/wake.ts";
import type { WakeOutcome } from "../../core/wakes/wake-event.ts";
import { toEditEvent } from "../../handlers/directives-to-wakes.ts";
import { linearMessageKey } from "../../handlers/linear/names.ts";
import type { CommentEvent } from "../../handlers/linear/payloads.ts";
import { readLinearText } from "../../handlers/linear/read-text.ts";
import { hearComment } from "../../handlers/linear/utterance.ts";
import type { LinearConnection } from "./connection.ts";
import { findCommentsAddress, findLinearConversation } from "./conversations.ts";
import { findObjection, passOn } from "./pass-on.ts";

export async function onComment(linear: LinearConnection, event: CommentEvent): Promise<WakeOutcome> {
  const { hub, directory } = linear;
  const { action, data: comment, updatedFrom } = event;
  if (!comment.issueId) return { decision: "ignore", reason: "The comment is not on an issue" };
  const conversation = await findCommentsAddress(hub.db, comment.issueId, comment.parentId ?? comment.id);
  const bot = await directory.bot();

  if (action !== "create") {
    const isReworded = action === "update" && (!updatedFrom || "body" in updatedFrom || "bodyData" in updatedFrom);
    if (!isReworded && action !== "remove") return { decision: "ignore", reason: "The comment's words did not change" };
    const read = isReworded ? readLinearText(comment.body, bot) : undefined;
    return wake(hub, toEditEvent(read, linearMessageKey(comment.id), { conversation }));
  }
  const heard = hearComment(comment, bot);
  if ("decision" in heard) return heard;
  if (heard.isMention || (await findLinearConversation(hub.db, conversation)))
    return (await findObjection(linear, heard.authorId)) ?? passOn(linear, heard, conversation);
  return {
    decision: comment.parentId ? "park" : "ignore",
    reason: "Nobody has asked for the agent in this conversation",
  };
}
