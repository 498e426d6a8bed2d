import { expect, test } from "vitest";
import { createLinearApi } from "../../../apps/linear/client.ts";
import { readViewer } from "../../../apps/linear/directory.ts";
import { linear as platform } from "../../../apps/linear/platform.ts";
import { linearGrants } from "../../../apps/linear/tables.ts";
import { createTokenSource } from "../../../apps/linear/tokens.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../core/clock.ts";
import { RetryLater } from "../../../core/errors.ts";
import { useLinearWorld } from "../../support/linear.ts";

const world = useLinearWorld();

/** What one more worker would have: the same database, and nothing in memory. */
const worker = () =>
  createLinearApi(world.linear.env.LINEAR_API_URL, createTokenSource(world.hub, world.linear.env), world.clock);
const everyoneCalls = (workers) => Promise.all(workers.flatMap((api) => [readViewer(api), readViewer(api)]));
const approval = async () =>
  world.linear.oauth.approve((await world.call("linear.authorize", { appUrl: world.url })).url);
const grants = () => world.linear.oauth.granted.splice(0);

test("until the app is installed, workers share one token from its id and secret", async () => {
  await everyoneCalls(Array.from({ length: 5 }, worker));
  expect(grants()).toEqual(["client_credentials"]);
});

test("an approval works once, within 15 minutes, and only if an admin began it", async () => {
  const callback = await approval();
  expect((await fetch(callback.replace(/state=\w+/, "state=guessed"))).status).toBe(403);
  expect(await (await fetch(callback)).text()).toContain("Linear is connected");
  expect((await fetch(callback)).status).toBe(403);
  const late = await approval();
  world.clock.advance(16 * MINUTE_MS);
  expect((await fetch(late)).status).toBe(403);
  expect(grants()).toEqual(["authorization_code"]);

  const { id: userId } = await world.call("users.create", { name: "Member" });
  const { token } = await world.call("tokens.create", { name: "t", userId });
  await expect(world.call("linear.authorize", {}, token)).rejects.toThrow("admin");
});

test.each([
  ["has run out", () => world.clock.advance(DAY_MS)],
  ["is refused early", () => world.linear.oauth.expire()],
])("racing workers refresh a token that %s once", async (_, end) => {
  await fetch(await approval());
  const workers = Array.from({ length: 5 }, worker);
  await everyoneCalls(workers);
  const asked = world.linear.faults.count(/oauth\/token/);
  end();
  await everyoneCalls(workers);
  expect(world.linear.faults.count(/oauth\/token/) - asked).toBe(1);
  expect(grants()).toEqual(["authorization_code", "refresh_token"]);
});

test("a refresh whose answer was lost is asked for again, and tokens are neither stored nor shown in the clear", async () => {
  const { faults, oauth } = world.linear;
  await fetch(await approval());
  world.clock.advance(DAY_MS);
  faults.inject({ call: /oauth\/token/, isApplied: true, answer: { status: 502 } });
  const api = worker();
  await expect(readViewer(api)).rejects.toThrow("Linear gave no token (HTTP 502)");
  expect(await readViewer(api)).toMatchObject({ displayName: "capy" });
  expect(JSON.stringify(await world.hub.db.select().from(linearGrants))).not.toContain(oauth.accessToken());
  expect(world.hub.masker.mask(oauth.accessToken())).toBe("[secret]");
});

test("the last quarter of the allowance counts as scarce, and after a refusal nothing is asked until it is time", async () => {
  const { allowance } = world.linear;
  const api = worker();
  allowance.reset(5, HOUR_MS);
  const scarce = [];
  for (let count = 0; count < 5; count++) scarce.push(await readViewer(api).then(api.isScarce));
  expect(scarce).toEqual([false, false, false, true, true]);
  for (let count = 0; count < 3; count++) await expect(readViewer(api)).rejects.toBeInstanceOf(RetryLater);
  expect(allowance.refused).toBe(1);
  world.clock.advance(HOUR_MS);
  await readViewer(api);
  allowance.reset();
});

test("the check names what to fix, and leaves a running hub's token alone", async () => {
  const { env, oauth } = world.linear;
  const token = oauth.accessToken();
  expect(await platform.check({})).toBeUndefined();
  expect(await platform.check(env)).toContain(env.LINEAR_CLIENT_ID);
  expect(await platform.check({ ...env, LINEAR_ACCESS_TOKEN: token })).toBe("@capy in Acme");
  await expect(platform.check({ ...env, LINEAR_CLIENT_SECRET: "wrong" })).rejects.toThrow("LINEAR_CLIENT_SECRET");
  await expect(platform.check({ ...env, LINEAR_ACCESS_TOKEN: "wrong" })).rejects.toThrow("LINEAR_ACCESS_TOKEN");
  await expect(platform.check({ ...env, LINEAR_ACCESS_TOKEN: "lin_api_1" })).rejects.toThrow("personal API key");
  await expect(platform.check({ LINEAR_CLIENT_ID: "1" })).rejects.toThrow("LINEAR_WEBHOOK_SECRET: is not set");
});

test("the form for a new app sends webhooks to the public address, and the browser back to the hub", async () => {
  const { url } = await world.call("linear.manifest", {
    appUrl: "http://localhost:3000/",
    publicUrl: "https://t.example",
  });
  const form = new URL(url).searchParams;
  expect(form.get("webhook.url")).toBe("https://t.example/webhooks/linear");
  expect(form.get("oauth.redirect_uris")).toBe("http://localhost:3000/oauth/linear/callback");
  expect(form.getAll("webhook.resourceTypes")).toEqual(["AgentSessionEvent", "Comment"]);
});
