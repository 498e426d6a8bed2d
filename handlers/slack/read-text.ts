import { type Directives, readDirectives } from "../directives.ts";
import type { SlackBot } from "./slack-message.ts";

const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };
const TOKEN = /<([^<>|]+)(?:\|([^<>]*))?>/g;
const OPENING_MENTIONS = /^(?:[\s,:]*<@\w+(?:\|[^<>]*)?>)+[\s,:]*/;

function plainToken(target: string, label: string | undefined, bot: SlackBot): string {
  if (target === `@${bot.userId}`) return `@${bot.handle}`;
  if (/^[@#]/.test(target)) return `${target[0]}${label || target.slice(1)}`;
  if (target.startsWith("!")) return label ?? `@${target.slice(1)}`;
  // Slack turns anything that looks like an address, even `main.py`, into a link to it.
  if (!label || target.replace(/^(https?:\/\/|mailto:|tel:)/, "") === label) return label || target;
  return label === target ? target : `[${label}](${target})`;
}

/** A message's directives and its words as they were typed. */
export function readSlackText(raw: string, bot: SlackBot): Directives {
  const ownMention = `<@${bot.userId}(?:\\|[^<>]*)?>`;
  const plain = (text: string) =>
    text
      .replace(TOKEN, (_, target, label) => plainToken(target, label, bot))
      .replace(/&(amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity);
  const read = readDirectives(plain(raw.replace(new RegExp(`^\\s*${ownMention}[\\s,:]*`), "")));
  return { ...read, isAside: read.isAside || readDirectives(plain(raw.replace(OPENING_MENTIONS, ""))).isAside };
}
