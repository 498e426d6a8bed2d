import { linearMicros } from "./names.ts";
import { authorIdOf, creatorIdOf, type LinearComment, rootCommentIdOf, type SessionEvent } from "./payloads.ts";
import { type LinearBot, readLinearText } from "./read-text.ts";

/** Linear's flag for it is not public, so its wording is all there is to go by. */
export const isPlaceholder = (body: string): boolean => body.startsWith("This thread is for an agent session");

/** The comment that asked for a new session, as it read at the time where the event says. None for a delegation. */
export function findRequest(event: SessionEvent, comments: LinearComment[], bot: LinearBot): LinearComment | undefined {
  const { comment, sourceCommentId, createdAt = event.createdAt } = event.agentSession;
  const source = comments.find(({ id }) => id === sourceCommentId);
  if (source) return source;
  if (!comment || isPlaceholder(comment.body)) return undefined;

  const own = { createdAt, ...comments.find(({ id }) => id === comment.id), ...comment };
  const previous = new Set(event.previousComments?.map(({ id }) => id));
  // For a mention in a reply, the session may name only the first comment of the thread.
  const reply = comments.findLast(
    (candidate) =>
      candidate.parentId === rootCommentIdOf(event) &&
      !previous.has(candidate.id) &&
      authorIdOf(candidate) === creatorIdOf(event) &&
      linearMicros(candidate.createdAt) <= linearMicros(createdAt) &&
      readLinearText(candidate.body, bot).isMention,
  );
  return (previous.size > 0 && reply) || own;
}
