import { findCommander } from "../../core/access/people.ts";
import { inChange } from "../../core/store/change.ts";
import { findConversation } from "../../core/wakes/conversations.ts";
import type { Conversation } from "../../core/wakes/tables.ts";
import { wake } from "../../core/wakes/wake.ts";
import type { PersonsAct, WakeEvent, WakeOutcome } from "../../core/wakes/wake-event.ts";
import { toWakeEvents } from "../../handlers/directives-to-wakes.ts";
import { type HeardMessage, hearMessage, isAsideBySlip, toAct } from "../../handlers/slack/handle-message.ts";
import { shownAsData } from "../../handlers/slack/read-message.ts";
import { type SlackMessageEvent, slackConversation } from "../../handlers/slack/slack-message.ts";
import type { SlackConnection } from "./connection.ts";
import { downloadFiles } from "./download.ts";
import { fetchEarlier } from "./earlier.ts";
import { explainRefusal, tellAuthor } from "./tell-author.ts";
import { showToWatches } from "./watch.ts";

const NOT_ADDRESSED: WakeOutcome = { decision: "ignore", reason: "Not addressed to the agent" };
const NOT_ASKED: WakeOutcome = { decision: "park", reason: "Nobody has asked for the agent in this conversation" };
const TOO_LATE = "`model=` and `machine=` count only in a thread's first message. Put `!new` before them to start one.";
const NOT_READ =
  "I never read a message that starts with `aside`. If that one was for me, send it with other first words.";
const WRONG_PLACE = "That goes in the Slack thread of the task that it is meant for.";

async function mayCommand({ hub }: SlackConnection, { author }: PersonsAct): Promise<boolean> {
  if ("user" in author || author.person.standing === "member") return true;
  return Boolean(await inChange(hub, (change) => findCommander(change, author.person)));
}

/** Fetches what the agent needs of a message. For one that it will not read, nothing is fetched. */
export async function gather(
  slack: SlackConnection,
  heard: HeardMessage,
  act: PersonsAct,
  conversation: Conversation | undefined,
): Promise<WakeEvent[]> {
  const { directory } = slack;
  const { event, directives } = heard;
  const mayStart = heard.asksForAgent || (directives.isNew && Boolean(conversation?.threadId));
  const willBeRead = (mayStart || !conversation?.isMuted) && (await mayCommand(slack, act));
  const isFirst = willBeRead && mayStart && !conversation?.threadId;
  const [text, shown, { attachments, failures }, earlier, channel] = await Promise.all([
    directory.named(directives.text),
    directory.named(shownAsData(heard)),
    downloadFiles(slack, willBeRead ? heard.files : []),
    isFirst ? fetchEarlier(slack, event) : [],
    (isFirst || directives.isNew) && event.channel_type !== "channel" ? directory.channel(event.channel) : undefined,
  ]);
  const isTooLate = conversation?.threadId && !directives.isNew && (directives.model || directives.machineSize);
  const hint = [directives.hint, isTooLate && TOO_LATE, ...failures].filter(Boolean).join("\n") || undefined;
  return toWakeEvents({ ...directives, text, hint }, act, {
    handle: slack.hub.config.ROUSE_HANDLE,
    start: mayStart ? { places: [event.channel], earlier, isPrivate: channel?.isPrivate } : undefined,
    appended: [shown, ...failures.map((failure) => `[${failure}]`)].filter(Boolean).join("\n"),
    attachments,
  });
}

async function route(slack: SlackConnection, heard: HeardMessage): Promise<WakeOutcome> {
  const { hub, directory } = slack;
  const { event, asksForAgent } = heard;
  if (!asksForAgent && !event.thread_ts) return NOT_ADDRESSED;
  // Asked now, this is answered by the time that `gather` needs it.
  if (asksForAgent && event.channel_type !== "channel") directory.channel(event.channel).catch(() => {});
  const conversation = await findConversation(hub.db, slackConversation(event));
  if (!conversation && !asksForAgent) return NOT_ASKED;

  const act = toAct(event, await directory.person(heard.authorId));
  let outcome = NOT_ADDRESSED;
  for (const wakeEvent of await gather(slack, heard, act, conversation)) outcome = await wake(hub, wakeEvent);
  if (asksForAgent) await explainRefusal(hub, act, outcome);
  const isCommand = heard.directives.control === "stop" || heard.directives.merge;
  if (!isCommand || event.thread_ts || outcome.decision !== "park") return outcome;
  await tellAuthor(hub, act, WRONG_PLACE);
  return { decision: "ignore", reason: "A command outside any thread" };
}

export async function onMessage(slack: SlackConnection, event: SlackMessageEvent): Promise<WakeOutcome> {
  const bot = await slack.directory.bot();
  const heard = hearMessage(event, bot);
  if ("decision" in heard) {
    if (event.user && isAsideBySlip(event, bot))
      await tellAuthor(slack.hub, toAct(event, await slack.directory.person(event.user)), NOT_READ);
    return heard;
  }
  // In this order, since the message may be the one that gives its conversation to a watching thread.
  const outcome = await route(slack, heard);
  const watchers = await showToWatches(slack, heard);
  return outcome === NOT_ADDRESSED && watchers > 0 ? { decision: "batch", reason: "Its channel is watched" } : outcome;
}
