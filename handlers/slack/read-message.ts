import { markAsData } from "../../core/agent/mark-as-data.ts";
import { cutMiddle } from "../../core/cut-middle.ts";
import { type Directives, readDirectives } from "../directives.ts";
import { blocksToMrkdwn, isRichText } from "./blocks.ts";
import { plainText } from "./mrkdwn.ts";
import type { SlackAttachment, SlackBot, SlackFile, SlackMessage } from "./slack-message.ts";

const OPENING_MENTIONS = /^(?:[\s,:]*<@\w+>)+[\s,:]*/;
const MAX_SHOWN_CHARACTERS = 20_000;
const MAX_SHOWN_PARTS = 7;

/** A message's content, with people and channels still as ids. */
export interface ReadMessage {
  directives: Directives;
  isMention: boolean;
  /** What it shows besides the typed words. */
  shown: { author: string | null; text: string }[];
  files: SlackFile[];
}

const isAside = (text: string): boolean => readDirectives(text.replace(OPENING_MENTIONS, "")).isAside;

function attachmentText(attachment: SlackAttachment): string {
  const { pretext, title, title_link: link, text, fields = [], blocks, footer, from_url: source } = attachment;
  const heading = title && link ? `<${link}|${title}>` : title;
  const facts = fields.map((field) => [field.title, field.value].filter(Boolean).join(": "));
  const body = [pretext, heading, text, ...facts, blocksToMrkdwn(blocks)].filter(Boolean).join("\n");
  return plainText([body || attachment.fallback, footer, source].filter(Boolean).join("\n"));
}

export function readMessage(message: SlackMessage, bot: SlackBot): ReadMessage {
  const { blocks = [] } = message;
  // `text` is Slack's flattening of what was typed, which loses the edges of code and quotes.
  const typed = plainText(blocksToMrkdwn(blocks.filter(isRichText)) || message.text).trim();
  const mention = `<@${bot.userId}>`;
  const directives = readDirectives(typed.replace(new RegExp(`^${mention}[\\s,:]*`), ""));
  // A forwarded aside is still an aside.
  const attachments = (message.attachments ?? []).filter(({ text = "" }) => !isAside(plainText(text)));
  const layout = plainText(blocksToMrkdwn(blocks.filter((block) => !isRichText(block))));
  const shown = [
    { author: null, text: layout === typed ? "" : layout },
    ...attachments.map((attachment) => ({ author: attachment.author_name ?? null, text: attachmentText(attachment) })),
  ];
  return {
    directives: {
      ...directives,
      text: directives.text === mention ? "" : directives.text,
      isAside: directives.isAside || isAside(typed),
      // Nor was it typed as it stands, if an app posted it or it was edited.
      merge: message.bot_id || message.edited ? undefined : directives.merge,
    },
    isMention: typed.includes(mention) || plainText(message.text).includes(mention),
    shown: shown.filter(({ text }) => text),
    files: [message, ...attachments].flatMap(({ files = [] }) => files),
  };
}

/** What a person's message shows besides their words. It is someone else's, so it is no order. */
export function shownAsData({ shown }: ReadMessage): string {
  const parts = shown
    .slice(0, MAX_SHOWN_PARTS)
    .map(({ author, text }) => markAsData("slack attachment", author, cutMiddle(text, MAX_SHOWN_CHARACTERS)));
  if (shown.length > MAX_SHOWN_PARTS) parts.push(`[${shown.length - MAX_SHOWN_PARTS} more attachments are left out]`);
  return parts.join("\n");
}

/** All of a message, for when all of it is background. */
export function wholeText({ directives, shown }: ReadMessage): string {
  const texts = [directives.text, ...shown.map(({ author, text }) => (author ? `${author}: ${text}` : text))];
  return cutMiddle(texts.filter(Boolean).join("\n\n"), MAX_SHOWN_CHARACTERS);
}
