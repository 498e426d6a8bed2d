import { z } from "zod";
import { pushFromComputer } from "../../computers/push-from-computer.ts";
import { Refusal } from "../../errors.ts";
import { findClaim } from "../../git/branch-claims.ts";
import { findRemote, requireCodeHost } from "../../git/remote.ts";
import { quote, scriptOutput } from "../../machines/shell.ts";
import { pickRepository } from "../../projects/repositories.ts";
import { adoptPull } from "../../pull-requests/ownership.ts";
import { storable } from "../../secrets/storable.ts";
import { underLease } from "../../threads/lease.ts";
import { defineTool, isOrdinary, repositoryField, type ToolContext, type ToolOutput } from "../tool.ts";
import { startDirectory } from "./paths.ts";
import { commandToolOutput, runForTool } from "./run-for-tool.ts";

const PUSH_TIMEOUT_SECONDS = 1800;

const input = z.object({
  repository: repositoryField,
  title: z.string().trim().min(1).max(256),
  body: z
    .string()
    .max(60_000)
    .describe("What changed, why, and what you ran. Fill in the repository's template if it has one."),
  draft: z.boolean().default(false),
});

async function open(given: z.infer<typeof input>, context: ToolContext): Promise<ToolOutput> {
  const { hub, thread } = context;
  const repository = pickRepository(context.project, given.repository);
  const codeHost = requireCodeHost(hub, repository);
  const directory = startDirectory(context, repository.name);
  const { openShell } = await context.machine();
  const look = `set -e; cd ${quote(directory)}; head=$(git branch --show-current); echo "$head"; git status --short | head -20`;
  const [status, mirror] = await Promise.all([
    scriptOutput(openShell, look, { signal: context.interrupted }),
    findRemote(hub, repository, "read").then((remote) => hub.mirrors.refresh(remote)),
  ]);
  const [head = "", ...uncommitted] = status.toString().trimEnd().split("\n");
  const base = repository.baseBranch ?? mirror.defaultBranch;
  if (!base)
    throw new Refusal(
      "FORBIDDEN",
      `${repository.name} is empty, so there is no branch to merge into. A person must push its first commit.`,
    );
  if (!head || head === base)
    throw new Refusal("BAD_REQUEST", "Check out a new branch first, and commit your changes to it.");

  const run = (command: string) => runForTool(context, command, directory, PUSH_TIMEOUT_SECONDS);
  const push = context.folder
    ? await pushFromComputer(context, directory, repository, mirror, head, run)
    : await run("git push --quiet --set-upstream origin HEAD");
  if (push.exitCode !== 0) return commandToolOutput(context, push);
  // Pushing a branch that is already up to date passes no rule, so it proves nothing about whose the branch is.
  if (!(await findClaim(hub.db, thread, repository.name, head)))
    throw new Refusal("FORBIDDEN", `This thread did not create the branch ${head}.`);

  const draft = storable(context.masker, { ...given, repository: repository.name, head, base });
  const { pull, isNew } = await codeHost.openPullRequest(draft);
  const { number, url } = pull;
  await underLease(hub, thread, (change, locked) => adoptPull(change, locked, pull, "pushed"));
  const left =
    uncommitted.length > 0
      ? `\nThese changes are not committed, so they are not in it:\n${uncommitted.join("\n")}`
      : "";
  return { content: `${isNew ? "Opened" : "Updated"} ${repository.name}#${number}: ${url}${left}` };
}

export const openPullRequest = defineTool({
  name: "open_pull_request",
  description:
    "Pushes the checked-out branch and opens a pull request for it. Commit first. If the branch already has one, " +
    "that gets the new title and body.",
  input,
  runsAlone: true,
  isOffered: isOrdinary,
  run: open,
  // The push runs once under its id, and the code host gives a branch one pull request.
  isRepeatable: true,
});
