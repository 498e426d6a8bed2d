import type { Outgoing } from "../../core/outbox/outgoing.ts";
import { fullLabel, shortSha } from "../../core/pull-requests/names.ts";
import { withoutCode } from "../../handlers/directives.ts";
import { replyMarkdown } from "../../handlers/pull-request-words.ts";
import type { Button } from "../../handlers/slack/handle-press.ts";
import { escapeMrkdwn } from "../../handlers/slack/mrkdwn.ts";
import { splitMarkdown } from "../../handlers/split-markdown.ts";
import type { Content } from "./post.ts";

/** A markdown block takes 12,000 characters, but messages fail well short of that. */
const PART_CHARACTERS = 3800;
const PING = /(<\\?|&lt;|&#\w+;)(?=!(?:channel|here|everyone|group|subteam)|@[UW][A-Z0-9])/gi;
const BARE_PING = /(?<![\w/])@(?=(?:channel|here|everyone)\b)/gi;

export type Spoken = Extract<Outgoing, { type: "reply" | "notice" | "confirm_merge" }>;

/** Breaks each would-be ping with a space of no width. Code keeps all but Slack's own tokens, so it can be copied. */
function withoutPings(markdown: string): string {
  const prose = withoutCode(markdown);
  return markdown.replace(BARE_PING, (sign, at) => (prose[at] === sign ? "@\u200b" : sign)).replace(PING, "$1\u200b");
}

export function buttonBlock(button: Button) {
  const isStop = button.action === "stop";
  const element = {
    type: "button",
    action_id: button.action,
    value: JSON.stringify(button),
    text: { type: "plain_text", text: isStop ? "Stop" : "Merge" },
    style: isStop ? undefined : "primary",
  };
  return { type: "actions", elements: [element] };
}

/** `notify` is the one person who is meant to be pinged. */
export function renderMarkdown(markdown: string, notify?: string): Required<Content>[] {
  return splitMarkdown(withoutPings(markdown), PART_CHARACTERS).map((part, index) => {
    const ping = notify && index === 0 ? `<@${notify}> ` : "";
    return { text: ping + escapeMrkdwn(part), blocks: [{ type: "markdown", text: ping + part }] };
  });
}

export function renderMessage(item: Spoken, threadId: string | undefined): Content[] {
  if (item.type === "notice") return renderMarkdown(item.markdown, item.notify);
  if (item.type === "reply") return renderMarkdown(replyMarkdown(item));
  const { repository, number, url, headSha } = item;
  const name = fullLabel(item);
  const button = buttonBlock({ action: "merge", threadId, repository, number, headSha });
  return renderMarkdown(
    `Merge [${name}](${url}) at \`${shortSha(headSha)}\`? Press the button, or reply with \`!merge ${name}\`.`,
  ).map(({ text, blocks }) => ({ text, blocks: [...blocks, button] }));
}
