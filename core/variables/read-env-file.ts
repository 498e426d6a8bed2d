import { Refusal } from "../errors.ts";
import type { GivenVariable } from "./set-variables.ts";

const BLANK = /[ \t]*(?:#.*)?(?:\n|$)/y;
const NAME = /[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=/y;
const QUOTED = /[ \t]*(?:"((?:[^"\\]|\\[\s\S])*)"|'([^']*)'|`([^`]*)`)[ \t]*(?:#.*)?(?:\n|$)/y;
const BARE = /(?![ \t]*["'`])([^\n]*)(?:\n|$)/y;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", '"': '"', "\\": "\\", $: "$" };

/**
 * The assignments of a .env file. Node's own parser is not used, because it cuts `pass#word` short and passes over
 * lines that it cannot read, and a secret that is silently wrong cannot be looked at afterwards.
 */
export function readEnvFile(content: string): (GivenVariable & { line: number })[] {
  const text = content.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const found: (GivenVariable & { line: number })[] = [];
  let position = 0;
  let nextLine = 1;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = position;
    const match = pattern.exec(text);
    position += match?.[0].length ?? 0;
    nextLine += (match?.[0] ?? "").split("\n").length - 1;
    return match;
  };

  while (position < text.length) {
    if (take(BLANK)) continue;
    const line = nextLine;
    const name = take(NAME)?.[1];
    if (!name) throw new Refusal("BAD_REQUEST", `Line ${line} is not NAME=value. Nothing was imported.`);
    const [, double, single, backtick] = take(QUOTED) ?? [];
    const value =
      double?.replace(/\\(.)/g, (written, letter) => ESCAPES[letter] ?? written) ??
      single ??
      backtick ??
      take(BARE)?.[1]
        ?.replace(/[ \t]#.*/, "")
        .trim();
    if (value === undefined)
      throw new Refusal(
        "BAD_REQUEST",
        `Line ${line} has a quote that is not closed, or text after it. Nothing was imported.`,
      );
    found.push({ name, value, line });
  }
  return found;
}
