import { randomUUID } from "node:crypto";
import { BOT, channelType, type StoredMessage, TEAM_ID } from "./workspace.ts";

export function eventBody(event: object): string {
  const envelope = { type: "event_callback", team_id: TEAM_ID, api_app_id: BOT.appId, event_id: `Ev${randomUUID()}` };
  return JSON.stringify({ ...envelope, event });
}

/** An edit, or a deletion if nothing is left `after`. */
export function changeEvent(ts: string, before: StoredMessage, after?: StoredMessage): string {
  const { channel, ...previous_message } = before;
  const change = after
    ? { subtype: "message_changed", message: { ...after, channel: undefined } }
    : { subtype: "message_deleted", deleted_ts: before.ts };
  const place = { channel, channel_type: channelType(channel) };
  return eventBody({ type: "message", hidden: true, ts, event_ts: ts, ...place, previous_message, ...change });
}

export function buttonPress(ts: string, message: StoredMessage, actionId: string, user: string): object {
  const button = message.blocks
    ?.flatMap(({ elements = [] }) => elements)
    .find(({ action_id }) => action_id === actionId);
  if (!button) throw new Error(`The message has no ${actionId} button`);
  return {
    type: "block_actions",
    api_app_id: BOT.appId,
    team: { id: TEAM_ID },
    user: { id: user, team_id: TEAM_ID },
    channel: { id: message.channel },
    container: { type: "message", channel_id: message.channel, message_ts: message.ts, thread_ts: message.thread_ts },
    message,
    response_url: "https://hooks.slack.invalid/actions/1",
    actions: [{ ...button, block_id: "b1", action_ts: ts }],
  };
}
