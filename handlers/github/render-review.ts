import type { Finding } from "../../core/pull-requests/findings.ts";
import { shortSha } from "../../core/pull-requests/names.ts";
import type { Review } from "../../core/pull-requests/tables.ts";

export interface ChangedFile {
  filename: string;
  patch?: string;
}

const HUNK = /^@@ \S+ \+(\d+)(?:,(\d+))?/gm;

/** GitHub refuses a whole review for one comment on a line that the diff does not show. */
export function isInDiff(files: ChangedFile[], { path, line }: Pick<Finding, "path" | "line">): boolean {
  const hunks = files.find(({ filename }) => filename === path)?.patch?.matchAll(HUNK);
  return (
    hunks?.some(([, start, count = "1"]) => line >= Number(start) && line < Number(start) + Number(count)) ?? false
  );
}

const toMarkdown = ({ severity, title, body }: Finding): string => `**${severity}: ${title}**\n\n${body}`;

/** One review: findings on their lines where GitHub allows it, and the others in its body. */
export function renderReview({ summary, findings, headSha, sinceSha }: Review, files: ChangedFile[]) {
  const { inline = [], elsewhere = [] } = Object.groupBy(findings, (one) =>
    isInDiff(files, one) ? "inline" : "elsewhere",
  );
  const scope = sinceSha ? `the changes from ${shortSha(sinceSha)} to ${shortSha(headSha)}` : shortSha(headSha);
  const count = findings.length === 1 ? "1 finding" : `${findings.length || "no"} findings`;
  const rest = elsewhere.map((one) => `\`${one.path}:${one.line}\` ${toMarkdown(one)}`);
  return {
    body: [`Reviewed ${scope}: ${count}.`, summary, ...rest].join("\n\n"),
    comments: inline.map((one) => ({ path: one.path, line: one.line, side: "RIGHT", body: toMarkdown(one) })),
  };
}
