import { expect, test } from "vitest";
import { RECEIPT_REPOSITORY, showCurrency } from "../../apps/demo/scenes/linear-delegation.ts";
import { MENTION } from "../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { openIssue, quiet, threadsOf, useLinearWorld } from "../support/linear.ts";

const world = useLinearWorld();

test("one thread is live in Linear, Slack and its pull request, and each hears only its own answers", async () => {
  const { linear, slack, model } = world;
  const { project, issue, thread } = await openIssue(world, {}, { files: RECEIPT_REPOSITORY });
  const { repository, channel } = project;
  // Every answer mentions the agent, so any echo would wake it.
  const answer = ({ latest }) => `@capy heard ${latest.match(/from \w+!/g)}`;
  issue.description = world.cue([...showCurrency.slice(1), ...Array(9).fill(answer)]);
  const session = await linear.delegate(issue);
  await quiet(world, thread);
  const [pull] = repository.pulls;

  const mention = await slack.say({ channel, text: `${MENTION} thread=${thread.code} from Slack!` });
  await quiet(world, thread);
  await repository.comment(pull, "@capy from GitHub!");
  await waitFor("the answer on GitHub", () => repository.saidByApp(pull)[0]);
  await quiet(world, thread);
  await linear.prompt(session, "from Linear!");
  await quiet(world, thread);
  await slack.say({ thread: mention, text: "from afar!" });
  await quiet(world, thread);

  const heard = (texts) => texts.flatMap((text) => /heard (.*!)/.exec(text)?.[1] ?? []);
  expect(heard(slack.replies(mention))).toEqual(["from Slack!", "from afar!"]);
  expect(heard(repository.saidByApp(pull))).toEqual(["from GitHub!"]);
  expect(heard(linear.answers(session).map(({ body }) => body))).toEqual(["from Linear!"]);
  expect(model.requestsWith(issue.description).at(-1).text).toMatch(/Slack!.*GitHub!.*Linear!.*afar!/s);
  expect(await world.events(thread, "turn_started")).toHaveLength(5);
  expect(await threadsOf(world, project)).toHaveLength(1);

  // The same verified address made the Slack and the Linear account one user.
  const said = (await world.events(thread, "message")).filter(({ source, userId }) => userId && source !== "github");
  expect(said.map(({ source }) => source)).toEqual(["linear", "slack", "linear", "slack"]);
  expect(new Set(said.map(({ userId }) => userId)).size).toBe(1);

  // Only once their GitHub account is linked too does anything say that they may write to the repository.
  await linear.prompt(session, "!merge");
  expect((await waitFor("the refusal", () => linear.answers(session)[2])).body).toContain("linked GitHub account");
  const onGitHub = (pattern) => waitFor(`${pattern} on GitHub`, () => pattern.exec(repository.saidByApp(pull).join()));
  await repository.comment(pull, "@capy !link");
  const [, token] = await onGitHub(/\/link\/(\w+)/);
  const signedIn = await world.call("tokens.create", { name: "browser", userId: said[0].userId });
  const { code } = await world.call("accounts.link", { token }, signedIn.token);
  await repository.comment(pull, `@capy !link ${code}`);
  await onGitHub(/Linked/);
  await linear.prompt(session, "!merge");
  await waitFor("the issue to show the merge", () => issue.attachments.some(({ subtitle }) => subtitle === "merged"));
  expect(await repository.git("show", "main:receipt.sh")).toContain("EUR");
  expect(model.requestsWith(code)).toEqual([]);
});
