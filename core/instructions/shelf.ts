import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { cutMiddle } from "../cut-middle.ts";

export const MAX_INSTRUCTION_CHARACTERS = 64_000;
const DESCRIPTION_CHARACTERS = 1024;
/** In order of preference. */
export const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md"];

export interface Skill {
  name: string;
  description: string;
  folder: string;
}

/** Somewhere that instructions and skills are kept: a repository at a commit, or a drive. */
export interface Shelf {
  /** Whose they are, for the prompt. */
  label: string;
  instructions: string | undefined;
  skills: Skill[];
  /** A file's text. */
  read(path: string): Promise<string | undefined>;
  list(folder: string): Promise<string[]>;
}

const frontMatter = z.object({ name: z.coerce.string().optional(), description: z.string().optional() });

/** People often leave a colon unquoted in a description, which is not YAML; those lines are then taken as they stand. */
function readFrontMatter(header: string): z.infer<typeof frontMatter> {
  try {
    return frontMatter.parse(parse(header, { logLevel: "error" }));
  } catch {
    return { name: /^name:\s*(.+)/m.exec(header)?.[1], description: /^description:\s*(.+)/m.exec(header)?.[1] };
  }
}

export function toSkill(path: string, text: string): Skill {
  const folder = posix.dirname(path);
  const [, header = "", body = text] = /^\s*---[ \t]*\n([\s\S]*?)\n---[ \t]*(?:\n|$)([\s\S]*)/.exec(text) ?? [];
  const { name = posix.basename(folder), description = /^[^#\s].*/m.exec(body)?.[0] ?? "" } = readFrontMatter(header);
  return {
    name: name.trim(),
    description: description.replace(/\s+/g, " ").trim().slice(0, DESCRIPTION_CHARACTERS),
    folder,
  };
}

/** A file's text. Where it cannot be read rightly, the agent is told so in its place. */
export function decodeFile(path: string, bytes: Buffer): string {
  if (bytes.includes(0)) return `[${path} is not text in UTF-8, so it was not read. Tell the person who asked.]`;
  const advice = `\n\n[${path} is not in UTF-8, so some letters are lost. Tell the person who asked to save it as UTF-8.]`;
  return `${bytes}${isUtf8(bytes) ? "" : advice}`;
}

/** The same text whichever editor saved it. */
export function tidy(text: string): string {
  return cutMiddle(
    text
      .replace(/^\ufeff/, "")
      .replace(/\r\n?/g, "\n")
      .trim(),
    MAX_INSTRUCTION_CHARACTERS,
  );
}
