import { expect, test } from "vitest";
import { FLAKY_REPOSITORY, fixFlakyTest } from "../../apps/demo/scenes/flaky-test.ts";
import { MENTION } from "../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld({ ownProcess: true, hasRateLimits: true });

test("a signed Slack mention becomes a pushed branch, one pull request and one reply", async () => {
  const { slack, model } = world;
  const { key, channel, repository } = await world.project({ files: FLAKY_REPOSITORY, defaultBranch: "trunk" });
  const steered = Promise.withResolvers();
  model.script("fix the flaky test", fixFlakyTest(steered.promise));

  const mention = await slack.say({ channel, text: `${MENTION} fix the flaky test` });
  await waitFor("the first model call", () => model.requests.length > 0);
  await slack.say({ thread: mention, text: "aside: red since spring" });
  const steer = await slack.say({ thread: mention, text: "!steer name the branch fix/octal" });
  await waitFor("the steer's reaction", () => steer.reactions);
  steered.resolve();
  await waitFor("the reply", () => slack.replies(mention)[0]);

  const thread = { code: `${key}-1` };
  expect(await world.settled(thread)).toMatchObject({
    title: "fix the flaky test",
    status: expect.stringMatching(/idle|waiting/),
    owner: { name: "Demo Member" },
    pullRequests: [{ repository: repository.name, number: 1 }],
  });
  expect(mention.reactions).toEqual(["eyes"]);
  expect(slack.replies(mention)).toEqual([expect.stringMatching(/^Fixed\..*\/pull\/1\)$/s)]);
  expect(repository.pulls).toMatchObject([{ head: "fix/octal", base: "trunk" }]);
  expect(await repository.git("show", "fix/octal:delivery-day.sh")).toContain("10#");
  expect(await repository.git("log", "-1", "--format=%an <%ae>", "fix/octal")).toBe("Demo Member <member@example.com>");
  expect((await world.results(thread)).map(({ exitCode }) => exitCode)).toEqual([
    1,
    undefined,
    undefined,
    0,
    undefined,
  ]);
  expect(model.requestsWith("since spring")).toEqual([]);
});
