import { eq } from "drizzle-orm";
import { offerAccountLink } from "../access/link-offer.ts";
import type { User } from "../access/tables.ts";
import { addressKey } from "../outbox/outgoing.ts";
import { post } from "../outbox/post.ts";
import { fullLabel } from "../pull-requests/names.ts";
import type { Change } from "../store/change.ts";
import { only } from "../store/database.ts";
import { describeThreads } from "../threads/describe-threads.ts";
import { threadUrl } from "../threads/progress.ts";
import { archiveThread } from "../threads/stop-thread.ts";
import type { Thread } from "../threads/tables.ts";
import { conversations } from "./tables.ts";
import type { ControlEvent, PersonsAct, Verdict } from "./wake-event.ts";

const HELP = `Mention me to start a thread. A reply reaches me at once, and interrupts what I am doing.
- \`!steer\` lets me finish the current step first, and \`!queue\` the whole turn.
- A message that starts with \`aside\` is not for me: I never see it.
- \`!stop\` ends my turn. \`!status\` says what I am doing.
- \`!mute\` lets only mentions through, until \`!unmute\`.
- \`!new\` starts afresh here. \`!archive\` puts the thread away.
- \`!merge\`, with nothing else, merges my pull request.
- \`!link\` joins this account to your others.
- \`project=KEY\`, \`model=provider/model\` and \`machine=size\` go in a first message. With \`thread=CODE\` it joins a thread from elsewhere.`;

export async function postHint(change: Change, { replyTo, author }: PersonsAct, markdown: string): Promise<void> {
  if (replyTo && "person" in author)
    await post(change, replyTo, { type: "hint", markdown, externalId: author.person.externalId });
}

async function describeStatus({ hub, tx }: Change, thread: Thread): Promise<string> {
  const { code, status, archived, paused, failure, waitingOn, pullRequests, dollars } = only(
    await describeThreads(tx, [thread]),
  );
  const url = threadUrl(hub, thread);
  return [
    `${url ? `[${code}](${url})` : code} is ${paused ? "paused" : status}${archived ? " and archived" : ""}, and has cost $${dollars.toFixed(2)}.`,
    ...(failure ? [`- ${failure}`] : []),
    ...waitingOn.map(({ label }) => `- ${label}`),
    ...pullRequests.map((pull) => `- [${fullLabel(pull)}](${pull.url})`),
  ].join("\n");
}

export async function answerWithoutThread(change: Change, event: ControlEvent, user: User): Promise<Verdict> {
  if (event.action === "link") await offerAccountLink(change, event, user);
  else
    await postHint(
      change,
      event,
      event.action === "help" ? HELP : "There is no thread here. Mention me with a task to start one.",
    );
  return { decision: "control", reason: `!${event.action} needs no thread` };
}

export async function applyControl(change: Change, thread: Thread, event: ControlEvent, user: User): Promise<void> {
  const { action, target, replyTo } = event;
  const say = async (markdown: string) => replyTo && post(change, replyTo, { type: "notice", markdown }, thread.id);
  if (action === "help" || action === "link") await answerWithoutThread(change, event, user);
  else if (action === "status") await say(await describeStatus(change, thread));
  else if (action === "archive") {
    await archiveThread(change, thread);
    await say(`${thread.code} is archived. A message brings it back.`);
  } else if ("conversation" in target) {
    await change.tx
      .update(conversations)
      .set({ isMuted: action === "mute" })
      .where(eq(conversations.key, addressKey(target.conversation)));
    await say(
      action === "mute"
        ? "Muted: only mentions reach me here, until `!unmute`."
        : "Unmuted: every reply reaches me again.",
    );
  }
}
