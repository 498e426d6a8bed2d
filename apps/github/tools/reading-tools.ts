import { z } from "zod";
import { markAsData } from "../../../core/agent/mark-as-data.ts";
import { defineTool, type Tool, type ToolContext } from "../../../core/agent/tool.ts";
import { cutMiddle } from "../../../core/cut-middle.ts";
import { orIfRefused } from "../../../core/errors.ts";
import { checkLabel } from "../../../core/pull-requests/checks.ts";
import { pullRequestInput } from "../../../core/pull-requests/merge-tool.ts";
import { fullLabel, type PullName, pullRef } from "../../../core/pull-requests/names.ts";
import { logLines } from "../../../handlers/github/failing-part.ts";
import { describeRemark, issueObject } from "../../../handlers/github/remarks.ts";
import type { GitHub } from "../connection.ts";
import { fetchDiscussion, partByTrust } from "../discussion.ts";
import { explainCheck, isActionsJob, readLog } from "../explain-failure.ts";
import { asTheyWere } from "../kept-remarks.ts";
import { readPullChecks } from "../read-checks.ts";
import { fetchPull, readPull } from "../read-pull.ts";
import { checkInput, findCheck, pullInProject } from "./pull-in-project.ts";

/** What GitHub says reaches the model as data. */
function readingTool<Input>(
  tool: Omit<Tool<Input>, "run">,
  read: (input: Input, context: ToolContext) => Promise<string>,
): Tool<Input> {
  const run = async (input: Input, context: ToolContext) => {
    const text = cutMiddle(context.masker.mask(await read(input, context)), context.maxCharacters);
    return { content: markAsData("github", null, text) };
  };
  return defineTool({ ...tool, run, isRepeatable: true });
}

async function describeSubject(github: GitHub, name: PullName) {
  const found = await fetchPull(github, name).catch(orIfRefused("NOT_FOUND"));
  if (!found) {
    const { octokit, owner, repo } = await github.access(name.repository, "observe");
    const { data } = await octokit.issues.get({ owner, repo, issue_number: name.number });
    return { subject: issueObject.parse(data), facts: `It is an issue, and ${data.state}.` };
  }
  const { state, isDraft, isFork, head, base, headSha, hasConflict, url } = found.seen;
  const conflict = hasConflict === undefined ? "not known yet" : hasConflict ? "yes" : "no";
  const facts = `${url}\nState: ${state}${isDraft ? ", draft" : ""}. Conflict: ${conflict}.
${head}${isFork ? " (in a fork)" : ""} at ${headSha} into ${base}. For its code: git fetch origin ${pullRef(name.number)}`;
  return { subject: issueObject.parse(found.data), facts };
}

export function readingTools(github: GitHub): Tool[] {
  const readPullRequest = readingTool(
    {
      name: "read_pull_request",
      description: "Reads a pull request or an issue: its state, description, reviews and comments.",
      input: pullRequestInput.extend({
        includeOthers: z.boolean().default(false).describe("Also what bots and people without write access wrote"),
      }),
    },
    async (input, context) => {
      const name = pullInProject(context, input);
      const { subject, facts } = await describeSubject(github, name);
      const all = [subject.description, ...(await fetchDiscussion(github, name, subject.isPull))];
      const { writers, others } = await partByTrust(github, name.repository, all);
      const kept = input.includeOthers
        ? await asTheyWere(github.hub, name.repository, others, context.thread.lastPersonAt)
        : [];
      const texts = all.flatMap((remark) => {
        const other = kept[others.indexOf(remark)];
        return writers.includes(remark)
          ? [describeRemark(remark)]
          : other
            ? [`(no write access) ${describeRemark(other)}`]
            : [];
      });
      const leftOut = all.length - texts.length;
      const note =
        leftOut > 0 ? [`${leftOut} more, by bots and people without write access, come with includeOthers.`] : [];
      return [`${fullLabel(name)}: ${subject.title}\n${facts}`, ...texts, ...note].join("\n\n");
    },
  );

  const readChecks = readingTool(
    {
      name: "read_checks",
      description: "Lists the checks and statuses on a pull request's head commit.",
      input: pullRequestInput,
    },
    async (input, context) => {
      const pull = await readPull(github, pullInProject(context, input));
      const { read, missing } = await readPullChecks(github, pull);
      const lines = [
        ...read.map(({ check }) => `${check.state}: ${checkLabel(check)} ${check.url ?? ""}`).sort(),
        ...missing.map((name) => `not started: ${name} (required)`),
      ];
      const conflict = pull.hasConflict ? "\nIt has a merge conflict, so checks may not run." : "";
      return `${fullLabel(pull)} at ${pull.headSha}:\n${lines.join("\n") || "no checks"}${conflict}`;
    },
  );

  const readCheckLog = readingTool(
    {
      name: "read_check_log",
      description:
        "Reads a check on a pull request's head: its annotations and the failing part of its log, or the log's lines around a text.",
      input: checkInput.extend({ around: z.string().min(1).max(200).optional().describe("Plain text to find") }),
    },
    async ({ around, ...input }, context) => {
      const name = pullInProject(context, input);
      const found = await findCheck(github, name, input.check);
      if (!around || !isActionsJob(found.source))
        return explainCheck(github, context.masker, name.repository, found, context.maxCharacters / 2);
      const lines = logLines(await readLog(github, context.masker, name.repository, found.source.id));
      const hits = lines.flatMap((line, index) => (line.toLowerCase().includes(around.toLowerCase()) ? [index] : []));
      const parts = hits.slice(0, 20).map((index) => lines.slice(Math.max(0, index - 5), index + 20).join("\n"));
      return `${hits.length} lines match.\n${parts.join("\n[…]\n")}`;
    },
  );
  return [readPullRequest, readChecks, readCheckLog];
}
