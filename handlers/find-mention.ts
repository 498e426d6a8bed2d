import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { ownWordsOf } from "./directives.ts";

const NOT_OWN_WORDS = new Set(["code", "inlineCode", "blockquote", "html", "link", "image", "definition"]);
// GitHub shows the content of these as code or as a quote, where Markdown sees only their tags.
const QUOTING_ELEMENT = /<(code|pre|blockquote)\b[^>]{0,200}>[\s\S]*?(?:<\/\1>|$)/gi;
const BARE_ADDRESS = /\b(?:https?:\/\/|www\.)\S+/gi;
/** Parsing takes more than linear time on some text. Beyond this, only fenced code, spans and quoted lines are known. */
const MAX_PARSED_CHARACTERS = 20_000;

const blank = (text: string): string => "\ufffc".repeat(text.length);

function quotedRanges(node: Nodes): [number, number][] {
  if (NOT_OWN_WORDS.has(node.type)) return [[node.position?.start.offset ?? 0, node.position?.end.offset ?? 0]];
  return "children" in node ? node.children.flatMap(quotedRanges) : [];
}

function blankMarkdown(markdown: string): string {
  if (markdown.length > MAX_PARSED_CHARACTERS) return ownWordsOf(markdown);
  const characters = markdown.split("");
  for (const [start, end] of quotedRanges(fromMarkdown(markdown))) characters.fill("\ufffc", start, end);
  return characters.join("");
}

export interface Mention {
  isMentioned: boolean;
  /** The message, less a mention that opens it. */
  text: string;
}

/** Looks for `@handle` in the author's own words: not in code, a quote, an address or a longer name. */
export function findMention(markdown: string, handle: string): Mention {
  const text = markdown.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  const name = `@${RegExp.escape(handle)}(?:\\[bot\\])?(?![\\p{L}\\p{N}/@-]|[._][\\p{L}\\p{N}])`;
  const mention = new RegExp(`(?<![\\p{L}\\p{N}@/\\\\+=-]|[\\p{L}\\p{N}]_)${name}`, "iu");
  const isMentioned =
    mention.test(text) &&
    mention.test(blankMarkdown(text.replace(QUOTING_ELEMENT, blank)).replace(BARE_ADDRESS, blank));
  const opening = new RegExp(`^\\s*${name}[\\s,:]*`, "iu");
  return { isMentioned, text: (isMentioned ? text.replace(opening, "") : text).trim() };
}
