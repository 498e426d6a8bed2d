import { Readable } from "node:stream";
import getRawBody from "raw-body";
import {
  MAX_ATTACHMENT_BYTES,
  MAX_ATTACHMENTS,
  readAttachment,
  storeAttachment,
} from "../../core/attachments/attachments.ts";
import type { Attachment } from "../../core/attachments/tables.ts";
import { MINUTE_MS } from "../../core/clock.ts";
import { describeError, Refusal } from "../../core/errors.ts";
import type { LinearConnection } from "./connection.ts";

const TIMEOUT_MS = MINUTE_MS;
const LINK = /\[([^[\]\n]{0,200})\]\(<?(https?:\/\/[^\s<>()]+)/g;

async function download({ hub, uploads }: LinearConnection, name: string, url: string): Promise<Attachment> {
  const response = await fetch(url, {
    headers: { authorization: `Bearer ${await uploads.getToken()}` },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (!response.ok || !response.body) throw new Error(`Linear answered HTTP ${response.status}`);
  const stream = Readable.fromWeb(response.body);
  const content = await getRawBody(stream, { limit: MAX_ATTACHMENT_BYTES }).finally(() => stream.destroy());
  return storeAttachment(hub, name, content);
}

/** Fetches the uploads that `texts` link to, and no other address. `appended` tells the agent of those that failed. */
export async function fetchUploads(
  linear: LinearConnection,
  texts: string[],
): Promise<{ attachments: Attachment[]; appended: string }> {
  const links = texts.flatMap((text) => [...text.matchAll(LINK)]);
  const uploads = links.filter(({ 2: url = "" }) => URL.parse(url)?.href.startsWith(linear.uploads.prefix));
  const names = new Map(uploads.map(({ 1: name, 2: url = "" }) => [url, name?.replaceAll("\\", "") || "file"]));
  const attachments: Attachment[] = [];
  const failures = names.size > MAX_ATTACHMENTS ? [`(Only the first ${MAX_ATTACHMENTS} files were fetched.)`] : [];
  for (const [url, name] of [...names].slice(0, MAX_ATTACHMENTS)) {
    await download(linear, name, url).then(
      (attachment) => attachments.push(attachment),
      (error) => failures.push(`(The file ${JSON.stringify(name)} could not be fetched: ${describeError(error)}.)`),
    );
  }
  return { attachments, appended: failures.join("\n") };
}

/** Puts a file in the workspace's private storage, and gives the Markdown that shows it. */
export async function uploadFile({ hub, api }: LinearConnection, attachment: Attachment): Promise<string> {
  const { name, mimeType } = attachment;
  const body = await readAttachment(hub, attachment);
  const { uploadFile: slot } = await api.sdk.fileUpload(mimeType, name, body.length);
  if (!slot) throw new Refusal("FORBIDDEN", `Linear would not take ${name}`);
  const headers = { "content-type": mimeType, "cache-control": "public, max-age=31536000" };
  const { ok, status } = await fetch(slot.uploadUrl, {
    method: "PUT",
    body,
    headers: { ...headers, ...Object.fromEntries(slot.headers.map(({ key, value }) => [key.toLowerCase(), value])) },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (!ok) throw new Error(`Linear's storage answered HTTP ${status}`);
  return `${mimeType.startsWith("image/") ? "!" : ""}[${name}](${slot.assetUrl})`;
}
