import { eq } from "drizzle-orm";
import { readAttachment } from "../../core/attachments/attachments.ts";
import { MINUTE_MS } from "../../core/clock.ts";
import type { Outgoing, Sending } from "../../core/outbox/outgoing.ts";
import { slackThreadOf } from "../../handlers/slack/slack-message.ts";
import type { SlackConnection } from "./connection.ts";
import { readSince } from "./post.ts";
import { renderMarkdown } from "./render-message.ts";
import { slackAttempts } from "./tables.ts";

const UPLOAD_TIMEOUT_MS = 2 * MINUTE_MS;

async function isShared(slack: SlackConnection, { marker, to, createdAt }: Sending): Promise<boolean> {
  const [attempt] = await slack.hub.db.select().from(slackAttempts).where(eq(slackAttempts.marker, marker));
  const replies = attempt ? await readSince(slack, to, createdAt) : [];
  return replies.some(({ files }) => files?.some(({ id }) => id === attempt?.fileId));
}

/** The steps of the SDK's `filesUploadV2`, taken apart: a file has no marker but its id, which must be kept first. */
export async function sendFile(
  slack: SlackConnection,
  sending: Sending,
  { attachment, caption }: Extract<Outgoing, { type: "file" }>,
): Promise<void> {
  const { hub, client } = slack;
  if (sending.isRepeat && (await isShared(slack, sending))) return;
  const body = new Uint8Array(await readAttachment(hub, attachment));
  const place = await client.files.getUploadURLExternal({ filename: attachment.name, length: body.length });
  const { upload_url: url = "", file_id: fileId = "" } = place;
  const upload = await fetch(url, { method: "POST", body, signal: AbortSignal.timeout(UPLOAD_TIMEOUT_MS) });
  await upload.body?.cancel();
  if (!upload.ok) throw new Error(`Slack answered ${upload.status} to an upload`);

  const row = { marker: sending.marker, fileId };
  await hub.db.insert(slackAttempts).values(row).onConflictDoUpdate({ target: slackAttempts.marker, set: row });
  const { channel, threadTs } = slackThreadOf(sending.to);
  await sending.requireClaim();
  await client.files.completeUploadExternal({
    files: [{ id: fileId, title: attachment.name }],
    channel_id: channel,
    thread_ts: threadTs,
    initial_comment:
      renderMarkdown(caption)
        .map(({ text }) => text)
        .join("\n") || undefined,
  });
}
