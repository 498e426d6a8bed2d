import { call } from "../../cli/hub-client.ts";
import type { HostedRepository } from "../simulators/github/hosted-repository.ts";
import type { PullRequest } from "../simulators/github/records.ts";
import { callTool, type Responder, runBash } from "../simulators/model/simulator.ts";
import { MENTION } from "../simulators/slack/simulator.ts";
import { waitFor } from "../wait-for.ts";
import { narrate, type Scene } from "./scene.ts";

const TASK = "raise the free shipping limit to 60";
const CHANNEL = "C0BILLING";

const FILES = {
  "limits.env": "FREE_SHIPPING=50\n",
  "README.md": "# billing\n\nShipping is free from 50 euros.\n",
  "CHANGELOG.md": "# Changes\n",
};

const pushed = (command: string, message: string) =>
  runBash(`${command} && git commit -qam '${message}' && git push -q`);

/** The scripted agent answers to what it has just been shown, so each wake has to bring the right news. */
const agent: Responder = ({ latest, text }) => {
  const commentId = Number(/Inline comment (\d+)/.exec(text)?.[1]);
  const table: [shown: string, answer: ReturnType<Responder>][] = [
    [
      TASK,
      runBash(
        "git switch -qc free-shipping && sed -i s/50/60/ limits.env && git commit -qam 'Raise the limit' && echo committed",
      ),
    ],
    [
      "committed",
      callTool("open_pull_request", { title: "Make shipping free from 60 euros", body: "The limit was 50." }),
    ],
    ["Opened acme/billing#1", "The limit is 60. I'll see the pull request through."],
    ["FAIL: README.md does not say 60", pushed("sed -i s/50/60/ README.md", "Update the README")],
    [
      "Please add a line to the changelog",
      pushed("echo '- Free shipping from 60 euros' >>CHANGELOG.md && echo logged", "Log the change"),
    ],
    ["logged", callTool("resolve_review_thread", { number: 1, commentId })],
    [
      "has a merge conflict",
      pushed(
        "git fetch -q && { git merge -q origin/main >/dev/null; sed -i '/^[<=>]\\{7\\}/d' CHANGELOG.md; }",
        "Merge main",
      ),
    ],
    ["All checks passed", "Checks pass, the review is addressed and the conflict is resolved."],
    ["was merged", "It is on main now."],
  ];
  return table.find(([shown]) => latest.includes(shown))?.[1] ?? "";
};

/** The repository's CI: the README must give the limit that is set. */
async function runCi(repository: HostedRepository, pull: PullRequest): Promise<void> {
  const run = await repository.startCheck(pull.sha, "test");
  const limit = /\d+/.exec(await repository.git("show", `${pull.sha}:limits.env`))?.[0];
  const passes = (await repository.git("show", `${pull.sha}:README.md`)).includes(`${limit} euros`);
  const log = passes ? "ok" : `FAIL: README.md does not say ${limit}\n##[error]Process completed with exit code 1.`;
  narrate("GitHub", `test ${passes ? "passed" : "failed"} on ${pull.sha.slice(0, 7)}`);
  await repository.finishCheck(run, passes ? "success" : "failure", { log });
}

export const pullRequestScene: Scene = async ({ slack, github, model }, hub) => {
  const repository = await github.createRepository("acme/billing", FILES);
  repository.requiredChecks.push("test");
  await call(hub, "projects.create", {
    key: "BILL",
    repositories: [{ name: repository.name }],
    slackChannels: [CHANNEL],
  });
  model.script(TASK, agent);

  narrate("Slack", `Demo Member: @capy ${TASK}`);
  const mention = await slack.say({ channel: CHANNEL, text: `${MENTION} ${TASK}` });
  const hear = async (words: string) =>
    narrate(
      "Slack",
      `capy: ${await waitFor(`"${words}"`, () => slack.replies(mention).find((reply) => reply.includes(words)))}`,
    );
  await hear("The limit is 60");
  const pull = await waitFor("the pull request", () => repository.pulls[0]);

  async function seeFix(cause: () => Promise<unknown>): Promise<void> {
    const before = pull.sha;
    await cause();
    await waitFor("the agent's push", () => pull.sha !== before);
    narrate("GitHub", `capy pushed: ${await repository.git("log", "-1", "--format=%s", pull.sha)}`);
    const { waitingOn } = await waitFor("the thread to wait", async () => {
      const thread = await call(hub, "threads.inspect", { threadId: "BILL-1" });
      return thread.status === "waiting" && thread;
    });
    narrate("Rouse", `BILL-1: ${waitingOn.map(({ label }) => label).join(", ")}`);
  }

  await seeFix(() => runCi(repository, pull));
  const remark = { path: "limits.env", line: 1, body: "Please add a line to the changelog." };
  narrate("GitHub", `maintainer requested changes on limits.env:1: ${remark.body}`);
  await seeFix(() => repository.review(pull, { state: "CHANGES_REQUESTED", comments: [remark] }));
  narrate("GitHub", "maintainer pushed to main, which now conflicts with the pull request");
  await seeFix(() => repository.commit({ "CHANGELOG.md": "# Changes\n- Invoices show the tax rate\n" }));
  await runCi(repository, pull);
  await hear("Checks pass");

  narrate("GitHub", "maintainer: @capy !merge");
  await repository.comment(pull, "@capy !merge");
  narrate(
    "GitHub",
    `capy: ${await waitFor("the merge", () => repository.saidByApp(pull).find((said) => said.startsWith("Merged")))}`,
  );
  await hear("It is on main");
};
