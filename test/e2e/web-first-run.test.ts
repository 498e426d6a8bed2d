import { afterAll, beforeAll, expect, test } from "vitest";
import { MENTION } from "../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { accessibilityFaults, followSignInLink, launchBrowser, openPage } from "../support/browser.ts";
import { useWorld } from "../support/world.ts";

/** The hub is told where the simulators are, and given no credentials. */
const withoutCredentials = ({ env }) =>
  Object.fromEntries(
    Object.keys(env)
      .filter((name) => /^(SLACK|GITHUB|LINEAR|ANTHROPIC)_(?!.*URL)|^ROUSE_MODEL$/.test(name))
      .map((name) => [name, ""]),
  );

const world = useWorld({ ownProcess: true, env: withoutCredentials });
let browser = null;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

test("from the printed link to an answer in Slack, with no file edited", async () => {
  const { github, slack, linear, model } = world;
  const page = await openPage(browser);
  const step = (name) => page.getByRole("listitem", { name, exact: true });
  const isDone = (name) => step(name).getByRole("img", { name: "Done" }).waitFor();
  async function connect(name, fields) {
    for (const [label, value] of Object.entries(fields)) await step(name).getByLabel(label).fill(value);
    await step(name).getByRole("button", { name: "Connect", exact: true }).click();
  }

  await followSignInLink(page, /http\S+\/sign-in#\S+/.exec(world.running.printed.stdout)[0]);
  await page.waitForURL("**/settings/connect");
  await connect("Model", { "API key": "sk-ant-mistyped-0123456789" });
  expect(await page.getByRole("alert").textContent()).toMatch(/did not answer.*invalid x-api-key/);
  expect(await accessibilityFaults(page)).toEqual([]);
  await connect("Model", { "API key": ` ${model.env.ANTHROPIC_API_KEY} ` });
  await isDone("Model");

  await page.getByLabel("Organization").fill("acme");
  await page.getByLabel("App name").fill("Acme Rouse");
  await page.getByRole("button", { name: "Create the app on GitHub" }).click();
  await page.waitForURL("**/installations/new");
  expect(github.manifests).toMatchObject([{ name: "Acme Rouse", public: false }]);
  expect(github.manifests[0].hook_attributes).toBeUndefined();
  await page.goto(github.manifests[0].setup_url);
  await isDone("GitHub");

  await step("Slack").getByRole("button", { name: "Set up" }).click();
  const manifest = new URL(await step("Slack").getByRole("link").getAttribute("href")).searchParams.get(
    "manifest_json",
  );
  expect(JSON.parse(manifest).settings.socket_mode_enabled).toBe(true);
  await connect("Slack", { "Bot token": slack.env.SLACK_BOT_TOKEN, "App-level token": slack.appToken });
  await step("Slack").getByRole("button", { name: "Disconnect" }).waitFor();

  await step("Linear").getByRole("button", { name: "Set up" }).click();
  const { LINEAR_CLIENT_ID, LINEAR_CLIENT_SECRET, LINEAR_WEBHOOK_SECRET } = linear.env;
  await connect("Linear", {
    "Client ID": LINEAR_CLIENT_ID,
    "Client secret": LINEAR_CLIENT_SECRET,
    "Webhook secret": LINEAR_WEBHOOK_SECRET,
  });
  await isDone("Linear");

  await github.createRepository("acme/web", { "README.md": "# Web\n" });
  for (const [label, value] of Object.entries({ Name: "Web", Key: "web", Repository: "acme/web" }))
    await step("First project").getByLabel(label, { exact: true }).fill(value);
  await page.getByRole("button", { name: "Create project" }).click();
  await page.getByRole("link", { name: "Start a thread" }).click();
  await page.getByLabel("Describe the task").fill(world.cue(["Hello from the app."]));
  await page.keyboard.press("Enter");
  await page.getByText("Hello from the app.").waitFor();
  expect(page.url()).toBe(`${world.url}/threads/WEB-1`);

  await world.restart();
  expect(world.running.printed.stdout).not.toContain("/sign-in#");
  await waitFor("Socket Mode", async () => (await world.call("connect.inspect")).parts.slack.state === "healthy");
  const mention = await slack.say({ text: `${MENTION} ${world.cue(["Hello from Slack."])}` });
  expect(await waitFor("the reply", () => slack.replies(mention)[0])).toBe("Hello from Slack.");
  const state = await world.call("connect.inspect");
  expect(state.parts.slack).toMatchObject({
    detail: expect.stringContaining("Socket Mode"),
    lastDelivery: { at: expect.any(String) },
  });

  const visible = JSON.stringify([state, await world.call("audit.list"), world.running.printed]);
  for (const secret of [model.env.ANTHROPIC_API_KEY, slack.appToken, LINEAR_CLIENT_SECRET, github.signIn.clientSecret])
    expect(visible).not.toContain(secret);
  expect(page.faults).toEqual([]);
});

test("a member of the organization then signs in with GitHub, and lands on the page they asked for", async () => {
  const page = await openPage(browser);
  await page.goto(`${world.url}/settings/account`);
  await page.getByRole("button", { name: "Continue with GitHub" }).click();
  await page.getByRole("main").getByRole("button", { name: "Unlink" }).waitFor();
  const otherTab = await page.context().newPage();
  await otherTab.goto(world.url);
  await otherTab.getByLabel("Describe the task").fill("unsent");
  expect(await page.getByRole("link", { name: "Audit log" }).count()).toBe(0);
  await page.getByRole("navigation").getByRole("button", { name: "maintainer" }).click();
  await page.evaluate(() => localStorage.setItem("rouse.draft.new", '"unsent"'));
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await page.waitForURL("**/sign-in");
  expect(await page.evaluate(() => localStorage.getItem("rouse.draft.new"))).toBeNull();
  await expect
    .poll(() => otherTab.evaluate(() => sessionStorage.getItem("rouse.draft.new")).catch(String), { timeout: 60_000 })
    .toBeNull();
});

test("disconnecting takes a platform away at once", async () => {
  await world.call("connect.remove", { part: "linear" });
  expect((await world.call("connect.inspect")).parts.linear.state).toBe("off");
  expect((await fetch(`${world.url}/webhooks/linear`, { method: "POST" })).status).toBe(404);
});
