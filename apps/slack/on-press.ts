import { findConversation } from "../../core/wakes/conversations.ts";
import { wake } from "../../core/wakes/wake.ts";
import type { PersonsAct, WakeOutcome } from "../../core/wakes/wake-event.ts";
import { type Press, pressKey, toPressEvent } from "../../handlers/slack/handle-press.ts";
import { slackConversation, slackMicros } from "../../handlers/slack/slack-message.ts";
import { setAgentStatus } from "./agent-status.ts";
import type { SlackConnection } from "./connection.ts";
import { explainRefusal } from "./tell-author.ts";

export async function onPress(slack: SlackConnection, press: Press): Promise<WakeOutcome> {
  const { hub, directory } = slack;
  const { threadId } = press.button;
  const conversation = slackConversation(press);
  const [known, person] = await Promise.all([findConversation(hub.db, conversation), directory.person(press.userId)]);
  const act: PersonsAct = {
    key: pressKey(press),
    // After `!new`, the old buttons still belong to the old thread.
    target: threadId && threadId !== known?.threadId ? { threadId } : { conversation },
    source: "slack",
    author: { person },
    sentAtMicros: slackMicros(press.pressedAt),
    replyTo: conversation,
  };
  const outcome = await wake(hub, toPressEvent(press.button, act));
  await explainRefusal(hub, act, outcome);
  // Slack leaves its status on "processing" after its own Stop, and here no turn will end and clear it.
  if (!threadId && outcome.thread?.openTurn === null) await setAgentStatus(slack, conversation, "active");
  return outcome;
}
