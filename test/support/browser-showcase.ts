import { FLAKY_REPOSITORY, fixFlakyTest } from "../../apps/demo/scenes/flaky-test.ts";
import { MENTION } from "../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { PROJECT_PAGES, projectPath, SETTINGS_PAGES } from "../../apps/web/shell/places.ts";

/** Fills a world, through its real interfaces, so that every page of the app has something on it. */
export async function fillWorld(world) {
  const { call, model, slack } = world;
  const repository = await world.github.createRepository("acme/shop", FLAKY_REPOSITORY);
  const projectId = "SHOP";
  await call("projects.create", {
    key: projectId,
    name: "Shop",
    repositories: [{ name: repository.name }],
    slackChannels: ["C0SHOP"],
  });
  for (const script of ["chmod +x *.sh", "chmod +x *.sh\necho 'Nothing to install'"]) {
    await call("environments.save", {
      projectId,
      repositories: { [repository.name]: { initialize: { script }, commands: { test: "./test.sh" } } },
    });
  }
  await call("variables.set", { projectId, name: "PAYMENTS_TEST_KEY", value: "pk-simulated-0123456789" });
  await call("variables.set", { projectId, name: "SENTRY_DSN", value: "" });
  await call("toolCaches.configure", { projectId, paths: ["~/.npm"] });
  await call("automations.create", {
    projectId,
    name: "Update dependencies",
    prompt: "Update the dependencies.",
    trigger: { kind: "schedule", target: "0 9 1 1 *" },
  });
  await call("drive.save", { path: "AGENTS.md", content: "Keep pull requests small.\n" });
  await call("settings.configure", { scope: "org", reactions: { bots: { lintbot: "context" } } });
  await call("caps.set", { scope: "org", dollars: 500 });

  const start = async (text, script) => {
    model.script(text, script);
    return world.settled(await call("threads.dispatch", { projectId, text }));
  };
  await start("Explain how delivery days are worked out", ["An order arrives **two days** after it is placed."]);
  const asking = await start("Add a discount code to the checkout", ["Should a code apply before or after tax?"]);
  const waiting = await start("Check the release notes tomorrow", [
    {
      calls: [
        { name: "set_timer", input: { seconds: 86_400, note: "read the release notes" } },
        { name: "watch", input: { kind: "webhook", note: "the deploy finishes" } },
      ],
    },
    "I will look at them tomorrow.",
  ]);

  model.script("Fix the flaky delivery test", fixFlakyTest(Promise.resolve()));
  const mention = await slack.say({ text: `${MENTION} Fix the flaky delivery test`, channel: "C0SHOP" });
  await waitFor("the reply", () => slack.replies(mention)[0]);
  const fixed = { code: "SHOP-4" };
  await repository.runCheck(repository.pulls[0].sha, "lint", "success");
  await repository.startCheck(repository.pulls[0].sha, "test");
  await waitFor(
    "the checks",
    async () => (await call("pullRequests.list", { threadId: fixed.code })).pullRequests[0].checks.length === 2,
  );
  await world.settled(fixed);
  return { repository, asking, waiting, fixed };
}

export const PAGES = [
  "/",
  ...[...Object.keys(SETTINGS_PAGES), "new-project"].map((page) => `/settings/${page}`),
  ...Object.keys(PROJECT_PAGES).map((page) => projectPath("SHOP", page)),
];
