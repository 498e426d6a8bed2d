import type { SendMode } from "../core/threads/entry.ts";

// Code as both Markdown and Slack write it. Slack's fences need no line of their own.
const CODE =
  /(`{3,9})[\s\S]*?\1`*|^ {0,3}```[\s\S]*|^ {0,3}~~~[\s\S]*?^ {0,3}~~~+|``[^\n`][^\n]{0,2000}?``|`[^`\n]+`/gm;
const QUOTED_LINE = /^ {0,3}>.*/gm;
const STRUCK = /~~[^\n]{1,4000}?~~/g;
const ASIDE = /^[\s\p{Cf}*_~([!]*aside(?![\p{L}\p{N}])/iu;
// Pasted code is not always marked as code, so `while (!stop)` and `!queue.length` are no directives.
const BANG_WORD =
  /(?<=^|[\s\p{Cf}(,.;:])(?<!\b(?:if|while) ?\(|(?:&&|\|\|) )([*_]?)!([a-z]{2,12})\1(?![\p{L}\p{N}_/([-]|\.\w)[:,]?[ \t\u00a0]*/giu;
const MERGE = /^!merge(?:[ \u00a0]+([\w.-]+(?:\/[\w.-]+)?)?#([1-9]\d{0,8}))?$/i;
const PROJECT = /(?<=^|[\s(])project=([a-z][a-z0-9]*)(?![\w=/-])/i;
const THREAD = /(?<=^|[\s(])thread=([a-z][a-z0-9]*-\d{1,9})(?![\w=/-])/i;
const MODEL = /(?<=^|\s)model=([\w-]+\/[\w./:@-]{0,200}\w)/i;
const BARE_MODEL = /(?<=^|\s)model=(?:claude|opus|sonnet|haiku|gpt|gemini)/i;
const MACHINE = /(?<=^|\s)machine=([a-z0-9][\w-]{0,40})(?![\w=/-])/i;

const CONTROLS = ["stop", "mute", "unmute", "archive", "status", "help", "link"] as const;
const NAMES = ["steer", "queue", "new", "merge", "aside", ...CONTROLS];

export type Control = (typeof CONTROLS)[number];

export interface Directives {
  /** Not for the agent, by any path. */
  isAside: boolean;
  /** `!stop` counts anywhere in a person's own words. The others, like `!new`, count only as the first word. */
  control: Control | undefined;
  isNew: boolean;
  /** The whole message is `!merge` or `!merge repo#n`. The repository is as typed: `api` or `acme/api`. */
  merge: { repository?: string; number?: number } | undefined;
  /** The last one given. */
  mode: SendMode | undefined;
  projectKey: string | undefined;
  /** An existing thread for a first message to join. */
  threadCode: string | undefined;
  model: string | undefined;
  machineSize: string | undefined;
  /** Markdown for the author alone, about something that looks like a directive and had no effect. */
  hint: string | undefined;
  /** What is left for the agent. */
  text: string;
}

const blank = (match: string): string => match.replace(/[^\n]/g, "\ufffc");

/** The text with its code blanked out, and every position unchanged. */
export function withoutCode(text: string): string {
  return text.replace(CODE, blank);
}

/** The text with its code, its quoted lines and its struck words blanked out, and every position unchanged. */
export function ownWordsOf(text: string): string {
  return withoutCode(text).replace(QUOTED_LINE, blank).replace(STRUCK, blank);
}

/** Two words share one of these if a letter was added, dropped, changed or swapped with its neighbour. */
const slips = (word: string): string[] => [word, ...[...word].map((_, at) => word.slice(0, at) + word.slice(at + 1))];

function hintAbout(word: string): string | undefined {
  if (word === "merge") return "`!merge` counts only as a message of its own, so it granted nothing.";
  if (NAMES.includes(word)) return `\`!${word}\` counts only at the start of a message, so it was read as text.`;
  const meant = NAMES.find((name) => slips(name).some((slip) => slips(word).includes(slip)));
  return meant && `\`!${word}\` is not a directive, so it was read as text. Did you mean \`!${meant}\`?`;
}

/**
 * Reads what a person typed, less any opening mention. Whatever they forwarded or attached must be added afterwards,
 * because nothing in it is theirs to direct with.
 */
export function readDirectives(message: string): Directives {
  const prose = withoutCode(message);
  const ownWords = ownWordsOf(message);
  const merge = MERGE.exec(message.trim());
  const read: Directives = {
    isAside: false,
    control: undefined,
    isNew: false,
    merge: merge ? { repository: merge[1], number: merge[2] ? Number(merge[2]) : undefined } : undefined,
    mode: undefined,
    projectKey: PROJECT.exec(ownWords)?.[1],
    threadCode: THREAD.exec(ownWords)?.[1]?.toUpperCase(),
    model: MODEL.exec(ownWords)?.[1],
    machineSize: MACHINE.exec(ownWords)?.[1]?.toLowerCase(),
    hint: BARE_MODEL.test(ownWords) ? "`model=` takes `provider/model`, so it was read as text." : undefined,
    text: "",
  };
  let copied = 0;
  for (const { 0: whole, 2: typed = "", index } of merge ? [] : prose.matchAll(BANG_WORD)) {
    const word = typed.toLowerCase();
    const before = read.text + message.slice(copied, index);
    const isFirst = !/[^\s\p{Cf}]/u.test(before);
    const control = CONTROLS.find((name) => name === word);
    if (word === "steer" || word === "queue") read.mode = word;
    else if (ownWords[index] !== prose[index]) continue;
    else if (control === "stop" || (control && isFirst && !read.control)) read.control = control;
    else if (word === "new" && isFirst) read.isNew = true;
    else {
      read.hint ??= hintAbout(word);
      continue;
    }
    read.text = before;
    copied = index + whole.length;
  }
  const text = (read.text + message.slice(copied)).trim();
  const isAside = ASIDE.test(message) || ASIDE.test(text);
  return { ...read, text, isAside, hint: isAside ? undefined : read.hint };
}
