import { rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { Hono } from "hono";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { serveOnLoopback } from "../../../apps/demo/simulators/loopback.ts";
import { MENTION } from "../../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../../apps/demo/wait-for.ts";
import { DAY_MS, HOUR_MS } from "../../../core/clock.ts";
import { useWorld } from "../../support/world.ts";

const slackSignIn = { as: "U0MEMBER", front: undefined };

/** Slack's OpenID endpoints, in front of the simulator. */
function withOpenId(apiUrl) {
  return new Hono()
    .get("/openid/connect/authorize", ({ req, redirect }) =>
      redirect(
        `${req.query("redirect_uri")}?${new URLSearchParams({ code: slackSignIn.as, state: req.query("state") })}`,
      ),
    )
    .post("/api/openid.connect.token", async ({ req, json }) => {
      const { code, client_secret } = await req.parseBody();
      return json(client_secret === "simulated-secret" ? { ok: true, access_token: `xoxp-${code}` } : { ok: false });
    })
    .post("/api/openid.connect.userInfo", ({ req, json }) =>
      json({ ok: true, sub: req.header("authorization").replace("Bearer xoxp-", "") }),
    )
    .post("/api/:method", async ({ req }) =>
      fetch(apiUrl + req.param("method"), {
        method: "POST",
        headers: { authorization: req.header("authorization") },
        body: new URLSearchParams(await req.text()),
      }),
    );
}

const world = useWorld({
  async env({ github, slack }) {
    slackSignIn.front = await serveOnLoopback(withOpenId(slack.env.SLACK_API_URL));
    return {
      GITHUB_CLIENT_ID: github.signIn.clientId,
      GITHUB_CLIENT_SECRET: github.signIn.clientSecret,
      SLACK_API_URL: `${slackSignIn.front.url}/api/`,
      SLACK_CLIENT_ID: "1.2",
      SLACK_CLIENT_SECRET: "simulated-secret",
    };
  },
});
afterAll(() => slackSignIn.front.close());

/** As much of a browser as signing in takes. */
function visitor(origin = world.url) {
  const jar = new Map();
  async function send(url, body, headers = {}) {
    const cookie = [...jar].map((pair) => pair.join("=")).join("; ");
    const post = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(new URL(url, world.url), {
      ...post,
      redirect: "manual",
      headers: { cookie, ...(post && { origin, "content-type": "application/json" }), ...headers },
    });
    for (const line of response.headers.getSetCookie()) jar.set(.../^([^=]+)=([^;]*)/.exec(line).slice(1));
    return response;
  }
  return {
    send,
    follow: ({ path }) => send("/auth/sign-in/link", { secret: path.split("#")[1] }),
    me: async () => (await send("/api/v1/users.me", {})).json(),
    /** Gives the path at which the browser ends up. */
    async signInWith(provider) {
      const { url } = await (await send("/auth/sign-in/social", { provider, callbackURL: "/threads/X-1" })).json();
      const callback = (await fetch(url, { redirect: "manual" })).headers.get("location");
      return (await send(callback)).headers.get("location");
    },
  };
}

async function invite(name) {
  const user = await world.call("users.create", { name });
  return { ...user, link: await world.call("users.invite", { userId: user.id }) };
}

describe("a sign-in link", () => {
  test("works once, and sets a cookie that scripts and other sites cannot use", async () => {
    const { link } = await invite("Invited");
    const [first, second] = [visitor(), visitor()];
    const [cookie] = (await first.follow(link)).headers.getSetCookie();
    expect(cookie).toMatch(/HttpOnly/);
    expect(cookie).toMatch(/SameSite=Lax/);
    expect(await first.me()).toMatchObject({ name: "Invited", role: "member" });
    expect((await second.follow(link)).status).toBe(401);
    expect(await second.me()).toMatchObject({ code: "UNAUTHORIZED" });
  });

  test("expires after an hour, or as an invitation after a week", async () => {
    const [own, early, late] = [await world.call("users.signInLink"), await invite("Early"), await invite("Late")];
    world.clock.advance(HOUR_MS);
    expect((await visitor().follow(own)).status).toBe(401);
    expect((await visitor().follow(early.link)).status).toBe(200);
    world.clock.advance(7 * DAY_MS);
    expect((await visitor().follow(late.link)).status).toBe(401);
    world.clock.advance(-7 * DAY_MS - HOUR_MS);
  });
});

describe("a session", () => {
  test("is refused from any page but the app's", async () => {
    const browser = visitor();
    await browser.follow((await invite("Careful")).link);
    for (const origin of ["http://127.0.0.1:1", "null", ""]) {
      for (const path of ["/api/v1/tokens.create", "/mcp", "/auth/sign-out"])
        expect((await browser.send(path, { name: "planted" }, { origin })).status).toBe(403);
    }
    expect((await browser.send("/api/v1/tokens.create")).status).toBe(400);
    expect(await (await browser.send("/api/v1/tokens.list", {})).json()).toEqual({ tokens: [] });
  });

  test("ends on the hub when its owner signs out", async () => {
    const browser = visitor();
    const [cookie] = (await browser.follow((await invite("Leaving")).link)).headers.getSetCookie();
    await browser.send("/auth/sign-out", {});
    expect((await browser.send("/api/v1/users.me", {}, { cookie: cookie.split(";")[0] })).status).toBe(401);
  });

  test("is deleted once it has expired, though its browser never comes back", async () => {
    const [gone, staying] = [visitor(), visitor()];
    await gone.send(
      "/auth/sign-in/link",
      { secret: (await invite("Gone")).link.path.split("#")[1] },
      { "user-agent": "gone" },
    );
    await staying.follow((await invite("Staying")).link);
    const sql = world.hub.db.$client;
    expect((await sql`update auth_sessions set expires_at = '2001-01-01' where user_agent = 'gone'`).count).toBe(1);
    world.hub.doorbell.ring("retention", "all");
    await waitFor(
      "its deletion",
      async () => (await sql`select from auth_sessions where user_agent = 'gone'`).count === 0,
    );
    expect(await staying.me()).toMatchObject({ name: "Staying" });
  });

  test("stops working, with the user's tokens and links, when they are suspended", async () => {
    const { id: userId, link } = await invite("Gone");
    const browser = visitor();
    await browser.follow(link);
    const { token } = await world.call("tokens.create", { name: "theirs", userId });
    const unused = await world.call("users.invite", { userId });
    await world.call("users.configure", { userId, suspended: true });
    expect(await browser.me()).toMatchObject({ code: "UNAUTHORIZED" });
    await expect(world.call("users.me", {}, token)).rejects.toMatchObject({ code: "UNAUTHORIZED" });
    expect((await visitor().follow(unused)).status).toBe(401);
  });
});

describe("signing in with a platform", () => {
  const as = (provider, who) => {
    if (provider === "github") world.github.signIn.as = world.github.person(who);
    else slackSignIn.as = who;
  };

  test.each([
    ["github", "maintainer", "maintainer"],
    ["slack", "U0MEMBER", "Demo Member"],
  ])("%s admits the member %s, as one user each time", async (provider, who, name) => {
    as(provider, who);
    const [first, second] = [visitor(), visitor()];
    expect(await first.signInWith(provider)).toBe("/threads/X-1");
    await second.signInWith(provider);
    expect(await first.me()).toMatchObject({ name, role: "member" });
    expect(await second.me()).toEqual(await first.me());
    expect([...(await world.hub.db.$client`select id from auth_accounts where access_token is not null`)]).toEqual([]);
  });

  test.each([
    ["github", "passerby"],
    ["slack", "U0GUEST"],
    ["slack", "U0OUTSIDER"],
  ])("%s turns %s away", async (provider, who) => {
    as(provider, who);
    const browser = visitor();
    expect(await browser.signInWith(provider)).toMatch(/^\/sign-in\?error=unable_to_get_user_info/);
    expect(await browser.me()).toMatchObject({ code: "UNAUTHORIZED" });
  });

  const allow = (externalId, allowed) => world.call("accounts.allow", { platform: "slack", externalId, allowed });
  const isSuspended = async (userId) => (await world.call("users.configure", { userId })).suspended;

  test("a guest gets in while an admin allows it, and keeps no session or token meanwhile", async () => {
    const { id: userId } = await allow("U0GUEST", true);
    const [bySlack, byLink] = [visitor(), visitor()];
    as("slack", "U0GUEST");
    expect(await bySlack.signInWith("slack")).toBe("/threads/X-1");
    const { token } = await (await bySlack.send("/api/v1/tokens.create", { name: "theirs" })).json();
    await byLink.follow(await world.call("users.signInLink", {}, token));

    await allow("U0GUEST", false);
    for (const browser of [bySlack, byLink]) expect(await browser.me()).toMatchObject({ code: "UNAUTHORIZED" });
    await expect(world.call("users.me", {}, token)).rejects.toMatchObject({ code: "UNAUTHORIZED" });

    await allow("U0GUEST", true);
    expect(await bySlack.me()).toMatchObject({ code: "UNAUTHORIZED" });
    await bySlack.signInWith("slack");
    expect(await bySlack.me()).toMatchObject({ id: userId });
  });

  test.each([
    ["removed", (externalId) => allow(externalId, false)],
    ["unlinked", (externalId) => world.call("accounts.unlink", { platform: "slack", externalId })],
  ])("a guest with two accounts stays until the second is %s", async (how, takeAway) => {
    const [first, second] = [await allow(`first ${how}`, true), await allow(`second ${how}`, true)];
    await world.call("users.merge", { userId: first.id, otherUserId: second.id });
    await allow(first.name, false);
    expect(await isSuspended(first.id)).toBe(false);
    await takeAway(second.name);
    expect(await isSuspended(first.id)).toBe(true);
  });

  test("a member's guest account neither suspends them nor lets them back in", async () => {
    const browser = visitor();
    as("slack", "U0MEMBER");
    await browser.signInWith("slack");
    const { id: userId } = await browser.me();
    await world.call("users.merge", { userId, otherUserId: (await allow("U0SECOND", true)).id });
    for (const externalId of ["U0SECOND", "U0MEMBER"]) await allow(externalId, false);
    expect(await browser.me()).toMatchObject({ id: userId });
    await world.call("users.configure", { userId, suspended: true });
    expect(await allow("U0SECOND", true)).toMatchObject({ suspended: true });
    await world.call("users.configure", { userId, suspended: false });
  });

  test("an address that is private on GitHub links accounts, and is shown to nobody else", async () => {
    const awaited = await world.call("users.create", { name: "Awaited", email: "awaited@example.com" });
    const signInAs = async (login) => {
      const browser = visitor();
      world.github.signIn.members.acme.push(login);
      as("github", login);
      await browser.signInWith("github");
      return browser.me();
    };
    expect(await signInAs("awaited")).toEqual(awaited);
    expect(await signInAs("discreet")).toMatchObject({ name: "discreet", email: null });
  });

  test("unlinking an account ends the sessions that it opened, before or after it was linked, and no others", async () => {
    const [before, after, byLink, bySlack] = [visitor(), visitor(), visitor(), visitor()];
    const { id: userId, link } = await invite("Linked");
    await byLink.follow(link);
    as("github", "maintainer");
    as("slack", "U0MEMBER");
    await before.signInWith("github");
    await bySlack.signInWith("slack");
    for (const browser of [before, bySlack])
      await world.call("users.merge", { userId, otherUserId: (await browser.me()).id });
    await after.signInWith("github");
    for (const browser of [before, after]) expect(await browser.me()).toMatchObject({ id: userId });

    await world.call("accounts.unlink", { platform: "github", externalId: String(world.github.signIn.as.id) });
    for (const browser of [before, after]) expect(await browser.me()).toMatchObject({ code: "UNAUTHORIZED" });
    for (const browser of [byLink, bySlack]) expect(await browser.me()).toMatchObject({ id: userId });
    await after.signInWith("github");
    expect(await (await after.send("/api/v1/accounts.list", {})).json()).toMatchObject({
      accounts: [{ platform: "github" }],
    });
  });

  test("never ends on another site", async () => {
    const response = await visitor().send("/auth/sign-in/social", {
      provider: "github",
      callbackURL: "http://127.0.0.1:1/",
    });
    expect(response.status).toBe(403);
  });

  test("the library's other ways in are closed", async () => {
    expect(
      (await visitor().send("/auth/sign-up/email", { name: "A", email: "a@example.com", password: "a password" }))
        .status,
    ).toBe(404);
  });
});

test("a token is stored as a hash, and stops working when it is revoked", async () => {
  const { id, token } = await world.call("tokens.create", { name: "laptop" });
  expect(JSON.stringify(await world.hub.db.$client`select * from api_tokens`)).not.toContain(token);
  await world.call("tokens.revoke", { tokenId: id }, token);
  await expect(world.call("users.me", {}, token)).rejects.toMatchObject({ code: "UNAUTHORIZED" });
});

test("the app's page has a strict policy, and other paths are not found", async () => {
  const page = await fetch(`${world.url}/threads/X-1`, { headers: { accept: "text/html" } });
  const policy = page.headers.get("content-security-policy").split("; ");
  expect(policy).toEqual(expect.arrayContaining(["default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"]));
  const script = await fetch(world.url + /src="(\/assets\/[^"]+)"/.exec(await page.text())[1]);
  expect(script.headers.get("cache-control")).toContain("immutable");
  const statusOf = (path) =>
    new Promise((resolve) => get(world.url, { path }, (response) => resolve(response.resume().statusCode)));
  for (const path of [
    "/nothing",
    "/assets/gone.js",
    "/assets/../../../package.json",
    "/assets/%2e%2e/%2e%2e/%2e%2e/package.json",
    "/assets/%",
    "/demo/",
  ])
    expect(await statusOf(path), path).toBe(404);
});

test("without ROUSE_URL, !link leads to where people sign in, which may be another process's port", async () => {
  const { channel } = await world.project({ repositories: [] });
  async function linkedOrigin(nth) {
    const mention = await world.slack.say({ channel, text: `${MENTION} !link` });
    const answer = await waitFor("the link", () => world.slack.hints(mention)[nth]);
    return /(http:\/\/[^/]+)\/link\//.exec(answer)[1];
  }
  expect(await linkedOrigin(0)).toBe(world.url);
  const kept = join(world.env.ROUSE_DATA, "public-url");
  onTestFinished(() => rmSync(kept));
  writeFileSync(kept, "http://127.0.0.1:1");
  expect(await linkedOrigin(1)).toBe("http://127.0.0.1:1");
});

test("at an https address the cookie is secure, and sessions outlive a restart", async () => {
  const ROUSE_URL = "https://rouse.example";
  await world.restart({ ROUSE_URL });
  const browser = visitor(ROUSE_URL);
  const [cookie] = (await browser.follow((await invite("Remote")).link)).headers.getSetCookie();
  expect(cookie).toMatch(/^__Secure-.*; Secure/);
  await world.restart({ ROUSE_URL });
  expect(await browser.me()).toMatchObject({ name: "Remote" });
  const { slackManifestUrl } = await world.call("connect.inspect");
  expect(decodeURIComponent(slackManifestUrl)).toContain(`${ROUSE_URL}/webhooks/slack`);
});
