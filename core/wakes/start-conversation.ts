import { eq } from "drizzle-orm";
import type { User } from "../access/tables.ts";
import { type Address, addressKey } from "../outbox/outgoing.ts";
import { post } from "../outbox/post.ts";
import { findProject } from "../projects/find-project.ts";
import type { Change } from "../store/change.ts";
import { createThread } from "../threads/create-thread.ts";
import { selectVisibleThreads } from "../threads/find-thread.ts";
import { hasMessage } from "../threads/has-message.ts";
import { type Thread, threads } from "../threads/tables.ts";
import { lockThread } from "../threads/update-thread.ts";
import { addContext } from "./add-context.ts";
import { chooseProject, type ProjectChoice } from "./choose-project.ts";
import { claimAnswer, claimConversation, keepRequest, parkBehind, settleConversation } from "./conversations.ts";
import type { Conversation } from "./tables.ts";
import { conversations } from "./tables.ts";
import type { MessageEvent, ThreadStart, Verdict } from "./wake-event.ts";

const PROJECT_ANSWER = /^`?(?:project\s*=\s*)?([a-z][a-z0-9]*)`?[.!]?$/i;

/** Says why a message starts nothing, once however many copies of it arrive. */
async function decline(
  change: Change,
  conversation: Conversation,
  event: MessageEvent,
  markdown: string,
): Promise<Verdict> {
  if (event.replyTo && (await claimAnswer(change.tx, conversation, event.key)))
    await post(change, event.replyTo, { type: "notice", markdown });
  return { decision: "ignore", reason: markdown };
}

/** Takes a message as the answer to "Which project?", if that is all it says. */
async function takeAnswer(
  change: Change,
  asked: Conversation,
  event: MessageEvent,
  user: User,
): Promise<Verdict | undefined> {
  const key = PROJECT_ANSWER.exec(event.text)?.[1];
  if (!key || !asked.requestKeptUntil) return undefined;
  const project = await findProject(change.tx, user, key);
  if (!project) return undefined;
  await settleConversation(change, asked.key, { projectId: project.id });
  if (asked.requestKeptUntil <= change.hub.clock.now())
    return decline(change, asked, event, "That request has waited too long. Mention me again if you still want it.");
  return { decision: "ignore", reason: `It chose project ${project.key} for the message before it` };
}

/** An answer counts unless the message names a project itself. Anyone may give it, so it may be closed to the asker. */
async function chooseWithAnswer(
  { tx }: Change,
  user: User,
  platform: string,
  start: ThreadStart,
  answerId: string | null,
): Promise<ProjectChoice> {
  if (!answerId || (start.projectKey && (await findProject(tx, user, start.projectKey))))
    return chooseProject(tx, user, platform, start);
  if (await findProject(tx, user, answerId))
    return chooseProject(tx, user, platform, { ...start, projectKey: answerId });
  const choice = await chooseProject(tx, user, platform, start);
  return "question" in choice
    ? { question: `The project that was chosen is not open to you. ${choice.question}` }
    : choice;
}

/** Makes the conversation one more way to an existing thread. A private one stays out of public places. */
async function joinThread(
  change: Change,
  conversation: Conversation,
  event: MessageEvent,
  user: User,
  code: string,
): Promise<Thread | Verdict> {
  const [thread] = await selectVisibleThreads(change.tx, user, eq(threads.code, code.toUpperCase()));
  if (!thread || (thread.participants && !event.start?.isPrivate))
    return decline(change, conversation, event, `There is no thread ${code} that is open to you here.`);
  const locked = await lockThread(change.tx, thread.id);
  // As the message's own background, it is held whenever the message is.
  event.context = [...(event.start?.earlier ?? []), ...(event.context ?? [])];
  event.start = { ...event.start, earlier: undefined };
  await settleConversation(change, conversation.key, { threadId: locked.id });
  return locked;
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
  if (!start) return parkBehind(asked, "Nobody has asked for the agent in this conversation");

  const conversation = await claimConversation(change, address, event.sentAtMicros);
  if (conversation.threadId) return lockThread(tx, conversation.threadId);

  if (start.threadCode) return joinThread(change, conversation, event, user, start.threadCode);

  const choice = await chooseWithAnswer(change, user, address.platform, start, conversation.projectId);
  if (!("project" in choice)) {
    const markdown = "question" in choice ? choice.question : choice.refusal;
    // Each message gets one answer, however many copies of it arrive, and one more for each project chosen in vain.
    if (replyTo && (await claimAnswer(tx, conversation, event.key + (conversation.projectId ?? ""))))
      await post(change, replyTo, { type: "notice", markdown, isQuestion: "question" in choice });
    return "question" in choice
      ? keepRequest(change, conversation, markdown)
      : { decision: "ignore", reason: markdown };
  }

  const { kind, model, machineSize, computerId, trust, checkout } = start;
  const thread = await createThread(change, {
    kind,
    model,
    machineSize,
    computerId,
    trust,
    checkout,
    projectId: choice.project.id,
    ownerId: user.id,
    title: start.title ?? event.text,
    home: start.home ?? replyTo,
    participants: start.isPrivate ? [user.id] : null,
  });
  // A request that waited for its project is no background: it is about to be read as a message.
  await addContext(
    change,
    thread,
    event.source,
    (start.earlier ?? []).filter(({ sentAtMicros }) => sentAtMicros < conversation.sinceMicros),
  );
  await settleConversation(change, addressKey(address), { threadId: thread.id });
  return thread;
}

/** Gives a conversation a new thread in place of `old`, which carries on by itself. */
export async function restartConversation(
  change: Change,
  conversation: Conversation,
  old: Thread,
  event: MessageEvent,
  user: User,
): Promise<Thread | Verdict> {
  // From before `old`, or a copy of the message that made it. Their times cannot tell that: GitHub's are whole seconds.
  if (event.sentAtMicros < conversation.sinceMicros || (await hasMessage(change.tx, old.id, event.key))) return old;
  const { start = {}, replyTo } = event;
  const choice = start.projectKey ? await chooseProject(change.tx, user, event.source, start) : undefined;
  if (choice && !("project" in choice)) {
    const markdown = `Nothing was started: there is no project ${start.projectKey} that is open to you here.`;
    return decline(change, conversation, event, markdown);
  }
  const projectId = choice?.project.id ?? old.projectId;
  const thread = await createThread(change, {
    projectId,
    trust: start.trust === "outsider" ? start.trust : old.trust,
    checkout: start.checkout ?? (projectId === old.projectId ? old.checkout : null),
    // A private place may have joined an open thread.
    participants: old.participants ?? (start.isPrivate ? [user.id] : null),
    model: start.model ?? old.model,
    machineSize: start.machineSize ?? old.machineSize,
    ownerId: user.id,
    title: start.title ?? event.text,
    home: replyTo,
  });
  await change.tx
    .update(conversations)
    .set({ threadId: thread.id, isMuted: false, sinceMicros: event.sentAtMicros })
    .where(eq(conversations.key, conversation.key));
  if (replyTo)
    await post(change, replyTo, { type: "notice", markdown: `Starting afresh as ${thread.code}.` }, thread.id);
  return thread;
}
