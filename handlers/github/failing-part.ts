import { stripVTControlCharacters } from "node:util";
import { cutMiddle } from "../../core/cut-middle.ts";

const TIMESTAMP = /^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?/;
const ERROR_MARK = "##[error]";
const TELLS_OF_FAILURE = /\b(fail(s|ed|ure|ing)?|\w*error|exception|panic(ked)?|fatal|traceback|not ok)\b|[✗✕×]/i;
const TELLS_OF_NONE = /\b0 (fail|error)|^\s*(ok|pass(ed)?)\b|[✓✔]/i;
const LINE_CHARACTERS = 500;
const CONTEXT_LINES = { before: 2, after: 8 };

export function logLines(log: string): string[] {
  return log
    .split(/\r?\n/)
    .map((line) => cutMiddle(stripVTControlCharacters(line.replace(TIMESTAMP, "")), LINE_CHARACTERS));
}

/**
 * The part of a job's log that says why it failed: the lines up to its last error, since clean-up steps follow that,
 * and the earlier places that speak of a failure, for as much as there is room.
 */
export function failingPart(log: string, maxCharacters: number): string {
  const all = logLines(log);
  const lastError = all.findLastIndex((line) => line.startsWith(ERROR_MARK));
  const lines = lastError < 0 ? all : all.slice(0, lastError + 1);
  const kept = new Set<number>();
  let size = 0;
  const keep = (index: number, limit: number): boolean => {
    const line = lines[index];
    if (line === undefined || kept.has(index)) return true;
    if (size + line.length >= limit) return false;
    size += line.length + 1;
    kept.add(index);
    return true;
  };
  const keepEnd = (limit: number) => {
    for (let index = lines.length - 1; index >= 0 && keep(index, limit); index--);
  };
  keepEnd(maxCharacters / 2);
  for (const [index, line] of lines.entries()) {
    if (!TELLS_OF_FAILURE.test(line) || TELLS_OF_NONE.test(line)) continue;
    if (!keep(index, maxCharacters)) break;
    for (let near = index - CONTEXT_LINES.before; near <= index + CONTEXT_LINES.after; near++)
      keep(near, maxCharacters);
  }
  keepEnd(maxCharacters);
  const indexes = [...kept].sort((a, b) => a - b);
  return indexes
    .map((index) => `${index > 0 && !kept.has(index - 1) ? "[…]\n" : ""}${lines[index]}`)
    .join("\n")
    .trim();
}
