import type { User } from "../access/tables.ts";
import { type Address, addressKey } from "../outbox/outgoing.ts";
import { post } from "../outbox/post.ts";
import { findProject } from "../projects/find-project.ts";
import type { Change } from "../store/change.ts";
import { createThread } from "../threads/create-thread.ts";
import { messages, type Thread } from "../threads/tables.ts";
import { lockThread } from "../threads/update-thread.ts";
import { chooseProject } from "./choose-project.ts";
import { claimAnswer, claimConversation, settleConversation } from "./conversations.ts";
import type { Conversation } from "./tables.ts";
import type { MessageEvent, Verdict } from "./wake-event.ts";

const PROJECT_ANSWER = /^`?(?:project\s*=\s*)?([a-z][a-z0-9]*)`?[.!]?$/i;

/** Takes a message as the answer to "Which project?", if that is all it says. */
async function takeAnswer(
  change: Change,
  asked: Conversation,
  event: MessageEvent,
  user: User,
): Promise<Verdict | undefined> {
  const key = PROJECT_ANSWER.exec(event.text)?.[1];
  const project = key && (await findProject(change.tx, user, key));
  if (!project) return undefined;
  if (!asked.projectId) await settleConversation(change, asked.key, { projectId: project.id });
  return { decision: "ignore", reason: `It chose project ${project.key} for the message before it` };
}

/** Starts a thread for a conversation that has none, or says why not. */
export async function startConversation(
  change: Change,
  address: Address,
  asked: Conversation | undefined,
  event: MessageEvent,
  user: User,
): Promise<Thread | Verdict> {
  const { tx } = change;
  const answer = asked && event.sentAtMicros > asked.sinceMicros && (await takeAnswer(change, asked, event, user));
  if (answer) return answer;
  const { start, replyTo } = event;
  if (!start) return { decision: "park", reason: "Nobody has asked for the agent in this conversation" };

  const conversation = await claimConversation(tx, address, event.sentAtMicros);
  if (conversation.threadId) return lockThread(tx, conversation.threadId);

  const projectKey = conversation.projectId ?? start.projectKey;
  const choice = await chooseProject(tx, user, address.platform, { ...start, projectKey });
  if (!("project" in choice)) {
    const markdown = "question" in choice ? choice.question : choice.refusal;
    // Each message gets one answer, however many copies of it arrive.
    if (replyTo && (await claimAnswer(tx, conversation, event.key)))
      await post(change, replyTo, { type: "notice", markdown });
    return { decision: "question" in choice ? "park" : "ignore", reason: markdown };
  }

  const thread = await createThread(change, {
    projectId: choice.project.id,
    ownerId: user.id,
    title: start.title ?? event.text.replace(/(^|\s)project=\w+/i, ""),
    model: start.model,
    home: replyTo,
  });
  // A request that waited for its project is no background: it is about to be read as a message.
  const earlier = (start.earlier ?? []).filter(({ sentAtMicros }) => sentAtMicros < conversation.sinceMicros);
  const context = earlier.map((message) => ({
    ...message,
    threadId: thread.id,
    mode: "context" as const,
    source: event.source,
  }));
  if (context.length > 0) await tx.insert(messages).values(context);
  await settleConversation(change, addressKey(address), { threadId: thread.id });
  return thread;
}
