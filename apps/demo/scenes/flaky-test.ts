import { followTurn } from "../../cli/follow-turn.ts";
import { call } from "../../cli/hub-client.ts";
import { createThreadPrinter } from "../../cli/print-thread.ts";
import { callTool, runBash, type Script } from "../simulators/model/simulator.ts";
import { MENTION } from "../simulators/slack/simulator.ts";
import type { StoredMessage } from "../simulators/slack/workspace.ts";
import { waitFor } from "../wait-for.ts";
import { narrate, type Scene } from "./scene.ts";

export const FLAKY_REPOSITORY = {
  "README.md": "# shop\n\nRun the tests with `./test.sh`.\n",
  "delivery-day.sh": `#!/bin/bash
# Prints the day of the month on which an order arrives.
ordered_on=$1
echo $((ordered_on + 2))
`,
  "test.sh": `#!/bin/bash
# CI passes today's date, and fails twice a month.
for day in \${1:-07 08 09 10}; do
  expected=$((10#$day + 2))
  [[ $(./delivery-day.sh "$day") == "$expected" ]] && echo "ok: day $day" || { echo "FAIL: day $day"; failed=1; }
done
exit \${failed:-0}
`,
};

/** `steered` holds the first answer back until the person has had their say. */
export function fixFlakyTest(steered: Promise<unknown>): Script {
  const branchIn = (text: string) => /name the branch (\S+)/.exec(text)?.[1] ?? "fix-flaky-test";
  return [
    () => steered.then(() => ({ text: "I'll reproduce it first.", ...runBash("./test.sh") })),
    callTool("read_file", { path: "delivery-day.sh" }),
    callTool("edit_file", {
      path: "delivery-day.sh",
      oldText: "$((ordered_on + 2))",
      newText: "$((10#$ordered_on + 2))",
    }),
    ({ text }) => runBash(`./test.sh && git switch -qc ${branchIn(text)} && git commit -qam 'Read the day as decimal'`),
    callTool("open_pull_request", {
      title: "Read the day as decimal",
      body: "Bash took 08 and 09 for octal numbers. `./test.sh` passes.",
    }),
    ({ text }) =>
      text.includes("ok: day 08")
        ? "Fixed. It failed on the 8th and 9th, because bash read `08` and `09` as octal. `./test.sh` now passes."
        : "The test still fails.",
  ];
}

export const flakyTestScene: Scene = async ({ slack, github, model }, hub) => {
  const repository = await github.createRepository("acme/shop", FLAKY_REPOSITORY);
  await call(hub, "projects.create", { key: "SHOP", repositories: [{ name: repository.name }], isDefault: true });
  const steered = Promise.withResolvers<void>();
  model.script("fix the flaky test", fixFlakyTest(steered.promise));

  const say = (text: string, thread?: StoredMessage) => {
    narrate("Slack", `Demo Member: ${text.replace(MENTION, "@capy")}`);
    return slack.say({ text, thread });
  };
  const mention = await say(`${MENTION} fix the flaky test`);
  await waitFor("the reaction", () => mention.reactions);
  narrate("Slack", "capy reacted with :eyes:");
  const turn = followTurn(hub, "SHOP-1", 0, createThreadPrinter());
  await say("aside: this has been red since spring", mention);
  const steer = await say("!steer name the branch fix/octal-days", mention);
  await waitFor("the second reaction", () => steer.reactions);
  steered.resolve();
  if ((await turn) !== "finished") throw new Error("The demo's turn did not finish.");

  narrate("Slack", `capy: ${await waitFor("the reply", () => slack.replies(mention)[0])}`);
  if (repository.pulls.length === 0) throw new Error('The demo opened no pull request. Run "rouse doctor".');
  for (const { number, title, head, base } of repository.pulls) {
    narrate(
      "GitHub",
      `#${number} ${title} (${head} into ${base})\n${await repository.git("diff", `${base}...${head}`)}`,
    );
  }
  const { events } = await call(hub, "threads.events", { threadId: "SHOP-1" });
  narrate(
    "Rouse",
    `The aside is in ${events.filter((event) => JSON.stringify(event).includes("since spring")).length} of the transcript's ${events.length} entries.`,
  );
};
