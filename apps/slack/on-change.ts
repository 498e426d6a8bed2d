import { findConversation } from "../../core/wakes/conversations.ts";
import { wake } from "../../core/wakes/wake.ts";
import type { WakeOutcome } from "../../core/wakes/wake-event.ts";
import { toEditEvent } from "../../handlers/directives-to-wakes.ts";
import { readMessage, shownAsData } from "../../handlers/slack/read-message.ts";
import {
  isOwn,
  type SlackChangeEvent,
  slackConversation,
  slackMessageKey,
} from "../../handlers/slack/slack-message.ts";
import type { SlackConnection } from "./connection.ts";
import { onMessage } from "./on-message.ts";
import { reviseParked } from "./revise-parked.ts";

/** Carries an edit or a deletion over to a message that the agent has not read yet. */
export async function onChange(slack: SlackConnection, change: SlackChangeEvent): Promise<WakeOutcome> {
  const { hub, directory } = slack;
  const { channel, channel_type, previous_message: before } = change;
  // Deleting a message that has replies leaves a tombstone in its place.
  const after = change.message?.subtype === "tombstone" ? undefined : change.message;
  const bot = await directory.bot();
  if (isOwn(before, bot)) return { decision: "ignore", reason: "The hub's own message" };
  const conversation = slackConversation({ channel, ...before });
  const known = await findConversation(hub.db, conversation);
  const isUndecided = known?.threadId === null;
  // Slack reports each link preview and each new reply as a change too.
  if (after?.text === before.text) {
    // While "Which project?" is open, it is not yet known whose secrets to take out of the stored copy.
    return { decision: isUndecided ? "park" : "ignore", reason: "Its words are the same" };
  }

  const key = slackMessageKey(channel, before.ts);
  const edited = after && { ...after, type: "message" as const, channel, channel_type, edited: {} };
  if (isUndecided && (await reviseParked(hub, key, edited)))
    return { decision: "control", reason: `A message that waits for a project was ${after ? "edited" : "deleted"}` };

  const read = after && readMessage(after, bot);
  let outcome: WakeOutcome = { decision: "ignore", reason: "Not addressed to the agent" };
  if (before.thread_ts || known) {
    const directives = read && { ...read.directives, text: await directory.named(read.directives.text) };
    const shown = read && (await directory.named(shownAsData(read)));
    outcome = await wake(hub, toEditEvent(directives, key, { conversation }, shown));
  }
  // People forget the mention, and add it.
  if (edited && read?.isMention && !readMessage(before, bot).isMention && !outcome.messageId)
    return onMessage(slack, edited);
  return outcome;
}
