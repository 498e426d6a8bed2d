import type { DeliveryMode } from "../core/threads/entry.ts";

// Code as both Markdown and Slack write it. Slack's fences need no line of their own.
const CODE = /```[\s\S]*?```+|^ {0,3}```[\s\S]*|^ {0,3}~~~[\s\S]*?^ {0,3}~~~+|``[^\n`][^\n]{0,2000}?``|`[^`\n]+`/gm;
const QUOTED_LINE = /^ {0,3}>.*/gm;
const ASIDE = /^[\s\p{Cf}*_~([!]*aside(?![\p{L}\p{N}])/iu;
const DIRECTIVE = /(?<=^|[\s\p{Cf}(,.;:])([*_]?)!(steer|queue|stop)\1(?![\p{L}\p{N}_/-])[:,]?[ \t\u00a0]*/giu;
const PROJECT = /(?<=^|[\s(])project=([a-z][a-z0-9]*)(?![\w=/-])/i;

export interface Directives {
  /** Not for the agent, by any path. */
  isAside: boolean;
  isStop: boolean;
  /** The last one given. */
  delivery: DeliveryMode | undefined;
  projectKey: string | undefined;
  /** What is left for the agent. */
  text: string;
}

const blank = (match: string): string => match.replace(/[^\n]/g, "\ufffc");

/** The text with its code blanked out, and every position unchanged. */
export function withoutCode(text: string): string {
  return text.replace(CODE, blank);
}

/** Reads a person's message, from which the front-end has taken any opening mention. */
export function readDirectives(message: string): Directives {
  const prose = withoutCode(message);
  const ownWords = prose.replace(QUOTED_LINE, blank);
  let text = "";
  let copied = 0;
  let delivery: DeliveryMode | undefined;
  let isStop = false;
  for (const { 0: whole, 2: name = "", index } of prose.matchAll(DIRECTIVE)) {
    const directive = name.toLowerCase();
    if (directive === "steer" || directive === "queue") delivery = directive;
    else if (ownWords[index] === prose[index]) isStop = true;
    else continue;
    text += message.slice(copied, index);
    copied = index + whole.length;
  }
  text = (text + message.slice(copied)).trim();
  return {
    isAside: ASIDE.test(message) || ASIDE.test(text),
    isStop,
    delivery,
    projectKey: PROJECT.exec(ownWords)?.[1],
    text,
  };
}
