import { findConversation } from "../../core/wakes/conversations.ts";
import type { Delivery } from "../../core/wakes/tables.ts";
import { wakeWithReplies } from "../../core/wakes/wake.ts";
import type { Verdict, WakeOutcome } from "../../core/wakes/wake-event.ts";
import { type HeardMessage, hearMessage, isPlainReply, toAct } from "../../handlers/slack/handle-message.ts";
import { type SlackBot, slackConversation, slackMessageEvent } from "../../handlers/slack/slack-message.ts";
import type { SlackConnection } from "./connection.ts";
import { gather } from "./on-message.ts";
import { isChannelWatched, offerMessage } from "./watch.ts";

/** The backlog up to its first delivery that is neither a plain reply nor a message to be ignored. */
function hearLeading(backlog: Delivery[], bot: SlackBot): (HeardMessage | Verdict)[] {
  const leading: (HeardMessage | Verdict)[] = [];
  for (const { body } of backlog) {
    const { event } = JSON.parse(body);
    const message = event?.previous_message ? undefined : slackMessageEvent.safeParse(event).data;
    const heard = message && hearMessage(message, bot);
    if (!heard || ("event" in heard && !isPlainReply(heard))) break;
    leading.push(heard);
  }
  return leading;
}

/** Wakes a followed thread with a burst of replies at once. Gives an outcome for each delivery that it took. */
export async function onReplies(slack: SlackConnection, backlog: Delivery[]): Promise<WakeOutcome[]> {
  const { hub, directory } = slack;
  const leading = hearLeading(backlog, await directory.bot());
  const replies = leading.filter((heard) => "event" in heard);
  const first = replies[0]?.event;
  if (!first) return [];
  const [conversation, hasWatches] = await Promise.all([
    findConversation(hub.db, slackConversation(first)),
    isChannelWatched(slack, first.channel),
  ]);
  if (!conversation?.threadId) return [];
  if (hasWatches) for (const heard of replies) await offerMessage(slack, heard, conversation.threadId);

  const gathered = replies.map(async (heard) =>
    gather(slack, heard, toAct(heard.event, await directory.person(heard.authorId)), conversation),
  );
  const events = (await Promise.all(gathered)).flat().filter((event) => event.type === "message");
  const outcomes = await wakeWithReplies(hub, events);
  return leading.flatMap((heard) => ("event" in heard ? outcomes.splice(0, 1) : [heard]));
}
