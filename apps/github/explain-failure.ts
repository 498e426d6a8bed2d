import { cutMiddle } from "../../core/cut-middle.ts";
import { describeError } from "../../core/errors.ts";
import type { Masker } from "../../core/secrets/masker.ts";
import { failingPart } from "../../handlers/github/failing-part.ts";
import type { CheckRunObject } from "../../handlers/github/objects.ts";
import { ACTIONS_APP } from "../../handlers/github/workflows.ts";
import type { GitHub } from "./connection.ts";
import type { ReadCheck } from "./read-checks.ts";

/** A log may be hundreds of megabytes. Only this much of its end is held. */
const LOG_TAIL_CHARACTERS = 4 * 2 ** 20;
const MAX_ANNOTATIONS = 20;
const OUTPUT_CHARACTERS = 3000;

/** Only GitHub Actions keeps its logs on GitHub. Such a check run has the id of its job. */
export const isActionsJob = (source: ReadCheck["source"]): source is CheckRunObject =>
  "status" in source && (source.app?.slug ?? ACTIONS_APP) === ACTIONS_APP;

/** The end of a job's log, with secrets masked before anything is cut from it. */
export async function readLog(github: GitHub, masker: Masker, repository: string, job_id: number): Promise<string> {
  const { octokit, owner, repo } = await github.access(repository, "observe");
  // The redirect to storage is followed without the token: fetch drops it on the way to another origin.
  const request = { parseSuccessResponseBody: false };
  const { data } = await octokit.actions.downloadJobLogsForWorkflowRun({ owner, repo, job_id, request });
  let tail = "";
  for await (const text of (data as ReadableStream).pipeThrough(new TextDecoderStream())) {
    tail += text;
    if (tail.length > 2 * LOG_TAIL_CHARACTERS) tail = tail.slice(-LOG_TAIL_CHARACTERS).replace(/^.*\n/, "");
  }
  return masker.mask(tail);
}

async function readAnnotations(
  github: GitHub,
  masker: Masker,
  repository: string,
  run: CheckRunObject,
): Promise<string> {
  if (run.output?.annotations_count === 0) return "";
  const { octokit, owner, repo } = await github.access(repository, "observe");
  const { data } = await octokit.checks.listAnnotations({ owner, repo, check_run_id: run.id, per_page: 100 });
  const worstFirst = data.toSorted(
    (a, b) => Number(b.annotation_level === "failure") - Number(a.annotation_level === "failure"),
  );
  return worstFirst
    .slice(0, MAX_ANNOTATIONS)
    .map(
      (note) =>
        `${note.path}:${note.start_line}: ${note.annotation_level}: ${cutMiddle(masker.mask(note.message ?? ""), 500)}`,
    )
    .join("\n");
}

/** What a check says of its result. A part that cannot be read is named, and holds nothing up. */
export async function explainCheck(
  github: GitHub,
  masker: Masker,
  repository: string,
  { source }: ReadCheck,
  logCharacters: number,
): Promise<string> {
  if ("context" in source) return source.description;
  const unread = (part: string) => (error: unknown) => `The ${part} could not be read: ${describeError(error)}`;
  const showLog = (log: string) => `From the log:\n${failingPart(log, logCharacters)}`;
  const { title, summary, text } = source.output ?? {};
  const output = masker.mask([title, summary, text].filter(Boolean).join("\n"));
  const parts = await Promise.all([
    `Conclusion: ${source.conclusion || source.status}`,
    cutMiddle(output, OUTPUT_CHARACTERS),
    readAnnotations(github, masker, repository, source).catch(unread("annotations")),
    isActionsJob(source) && readLog(github, masker, repository, source.id).then(showLog, unread("log")),
  ]);
  return parts.filter(Boolean).join("\n");
}
