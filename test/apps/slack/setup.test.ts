import { readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { startSlackSimulator } from "../../../apps/demo/simulators/slack/simulator.ts";
import { slackManifest, slackManifestUrl } from "../../../apps/slack/manifest.ts";
import { slack } from "../../../apps/slack/platform.ts";

const simulator = await startSlackSimulator();
afterAll(() => simulator.close());

test("the manifest in the docs is the one that the code makes", () => {
  const page = readFileSync(new URL("../../../docs/slack.md", import.meta.url), "utf8");
  expect(parse(/```yaml\n(.*?)```/s.exec(page)[1])).toEqual(slackManifest({ name: "capy" }));
});

test("with a public address, the prefilled app uses webhooks", () => {
  const link = new URL(slackManifestUrl({ name: "a&b", publicUrl: "https://hub.example/" }));
  const endpoint = { request_url: "https://hub.example/webhooks/slack" };
  expect(JSON.parse(link.searchParams.get("manifest_json"))).toMatchObject({
    display_information: { name: "a&b" },
    settings: { socket_mode_enabled: false, interactivity: endpoint, event_subscriptions: endpoint },
  });
});

test("the check says whose the credentials are, and nothing when Slack is off", async () => {
  expect(await slack.check({})).toBeUndefined();
  expect(await slack.check(simulator.env)).toBe("@capy in Simulated, by webhooks");
  expect(await slack.check({ ...simulator.env, SLACK_APP_TOKEN: simulator.appToken })).toMatch("by Socket Mode");
});

test.each([
  [{ SLACK_BOT_TOKEN: "" }, "SLACK_BOT_TOKEN: is not set"],
  [{ SLACK_BOT_TOKEN: "xapp-1" }, "must be the bot's token"],
  [{ SLACK_BOT_TOKEN: "xoxb-wrong" }, "Check SLACK_BOT_TOKEN"],
  [{ SLACK_SIGNING_SECRET: "" }, "or set SLACK_APP_TOKEN"],
  [{ SLACK_APP_TOKEN: "xoxb-1" }, "must be an app-level token"],
  [{ SLACK_APP_TOKEN: "xapp-wrong" }, "Check SLACK_APP_TOKEN"],
])("the check of %j names the cause", async (change, cause) => {
  await expect(slack.check({ ...simulator.env, ...change })).rejects.toThrow(cause);
});

test("the check names the scopes that the app lacks", async () => {
  const headers = { "x-oauth-scopes": "chat:write,app_mentions:read" };
  simulator.faults.inject({ call: /auth.test/, answer: { status: 200, body: { ok: true }, headers } });
  await expect(slack.check(simulator.env)).rejects.toThrow(/reinstall the app: assistant:write, .*files:read/);
});
