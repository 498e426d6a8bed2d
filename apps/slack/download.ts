import { Readable } from "node:stream";
import getRawBody from "raw-body";
import { MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS, storeAttachment } from "../../core/attachments/attachments.ts";
import type { Attachment } from "../../core/attachments/tables.ts";
import { SECOND_MS } from "../../core/clock.ts";
import { describeError, Refusal } from "../../core/errors.ts";
import { type SlackFile, slackFile } from "../../handlers/slack/slack-message.ts";
import { translateSlackError } from "./client.ts";
import type { SlackConnection } from "./connection.ts";

const FILE_HOSTS = ["https://files.slack.com", "https://files.slack-gov.com"];
const DOWNLOAD_TIMEOUT_MS = 30 * SECOND_MS;
const TOO_LARGE = `it is over ${MAX_ATTACHMENT_BYTES / 2 ** 20} MiB`;

export interface Downloads {
  attachments: Attachment[];
  /** A sentence for each file that did not come. */
  failures: string[];
}

const refuse = (reason: string) => new Refusal("BAD_REQUEST", reason);

async function fetchFile({ client, settings }: SlackConnection, file: SlackFile): Promise<Buffer> {
  const { origin, href } = URL.parse(file.url_private_download ?? file.url_private ?? "") ?? {};
  if (!origin || !href) throw refuse("Slack gave no address for it");
  // The token goes to Slack alone. `fetch` drops it if it is redirected elsewhere.
  if (file.is_external || ![...FILE_HOSTS, new URL(client.slackApiUrl).origin].includes(origin))
    throw refuse(`it is kept outside Slack, at ${href}`);
  if ((file.size ?? 0) > MAX_ATTACHMENT_BYTES) throw refuse(TOO_LARGE);
  const { ok, status, headers, body } = await fetch(href, {
    headers: { authorization: `Bearer ${settings.SLACK_BOT_TOKEN}` },
    signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS),
  });
  const content = await getRawBody(Readable.from(body ?? []), { limit: MAX_ATTACHMENT_BYTES }).catch((error) =>
    Promise.reject(error.status === 413 ? refuse(TOO_LARGE) : error),
  );
  if (!ok) throw status >= 500 ? new Error(`Slack answered ${status}`) : refuse(`Slack answered ${status}`);
  if (headers.get("content-type")?.startsWith("text/html") && file.mimetype !== "text/html")
    throw refuse("Slack gave its sign-in page instead; the app may lack the files:read scope");
  return content;
}

async function download(slack: SlackConnection, given: SlackFile): Promise<Attachment> {
  const isStub = given.file_access === "check_file_info";
  const file = isStub ? slackFile.parse((await slack.client.files.info({ file: given.id })).file) : given;
  const content = await fetchFile(slack, file).catch((error) =>
    error instanceof Refusal ? Promise.reject(error) : fetchFile(slack, file),
  );
  return storeAttachment(slack.hub, file.name ?? file.id, content);
}

/** A file that cannot be had does not hold its message up. One at a time, because each is held in memory. */
export async function downloadFiles(slack: SlackConnection, files: SlackFile[]): Promise<Downloads> {
  const downloads: Downloads = { attachments: [], failures: [] };
  for (const [index, file] of files.entries()) {
    try {
      if (index >= MAX_ATTACHMENTS) throw refuse(`a message may have ${MAX_ATTACHMENTS} files at most`);
      downloads.attachments.push(await download(slack, file));
    } catch (error) {
      const reason = describeError(translateSlackError(error));
      downloads.failures.push(`The file ${JSON.stringify(file.name ?? file.id)} could not be read: ${reason}.`);
    }
  }
  return downloads;
}
