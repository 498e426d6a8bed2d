import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { openPlayground } from "../../apps/demo/playground.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { accessibilityFaults, goTo, launchBrowser, openPage, signIn } from "../support/browser.ts";
import { fillWorld, PAGES } from "../support/browser-showcase.ts";
import { githubHelpers } from "../support/github.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld();
const projectId = "SHOP";
let [browser, page] = [null, null];

beforeAll(async () => {
  await openPlayground(world, world.hub);
  [browser] = await Promise.all([launchBrowser(), fillWorld(world)]);
  page = await openPage(browser);
  await signIn(page, world);
});
afterEach(() => expect(page.faults.splice(0)).toEqual([]));
afterAll(() => browser?.close());

const click = (name, within = page, role = "button") => within.getByRole(role, { name, exact: true }).click();
const eventually = (read) => expect.poll(read, { timeout: 60_000 });

/** Does something that makes the browser ask a question, answers it, and says which kind it was. */
async function answering(answer, action) {
  const asked = page.waitForEvent("dialog").then((dialog) => dialog[answer]().then(() => dialog.type()));
  return (await Promise.all([asked, action()]))[0];
}

/** Opens a dialog, fills it in and waits until the hub has taken it. */
async function submitDialog(trigger, fields = {}) {
  await page.getByRole("button", { name: trigger, exact: true }).first().click();
  const form = page.getByRole("dialog").locator("form");
  for (const [label, value] of Object.entries(fields)) await form.getByLabel(label, { exact: true }).fill(value);
  await form.locator("[type=submit]").click();
  await form.waitFor({ state: "detached" });
}

test.each([...PAGES, "/threads/SHOP-3", "/threads/SHOP-4", "/playground", "/reference", "/sign-in"])(
  "%s passes axe when light and wide, and when dark on a phone",
  async (path) => {
    await goTo(page, path);
    expect(await page.getByRole("button", { name: "Try again" }).count()).toBe(0);
    expect(await accessibilityFaults(page)).toEqual([]);
    const wide = page.viewportSize();
    await Promise.all([page.setViewportSize({ width: 375, height: 740 }), page.emulateMedia({ colorScheme: "dark" })]);
    await page.getByRole("navigation").waitFor({ state: "detached" });
    expect(await accessibilityFaults(page, ["color-contrast", "scrollable-region-focusable"])).toEqual([]);
    const overflowing = () =>
      [...document.querySelectorAll("html, .overflow-y-auto")].filter((box) => box.scrollWidth > box.clientWidth)
        .length;
    expect(await page.evaluate(overflowing)).toBe(0);
    await Promise.all([page.setViewportSize(wide), page.emulateMedia({ colorScheme: "light" })]);
  },
);

test("an environment is edited, its history shows the diff, and a snapshot is built from it with a live log", async () => {
  await goTo(page, "/projects/SHOP/environment");
  await page.getByLabel("Machine size").selectOption("small");
  await page.getByLabel("Initialize").fill("echo Warming the cache");
  await page.getByLabel("Timeout (s)").first().fill("120");
  await click("Add a command");
  await page.getByLabel("Command name").last().fill("lint");
  await page.getByLabel("Command script").last().fill("bash -n *.sh");
  await click("Save");
  await page.getByRole("button", { name: /^Version 3/ }).click();
  await page.locator(".diff-code-insert", { hasText: "Warming the cache" }).waitFor();
  expect(await world.call("environments.inspect", { projectId })).toMatchObject({
    machineSize: "small",
    repositories: {
      "acme/shop": { initialize: { timeoutSeconds: 120 }, commands: { test: "./test.sh", lint: "bash -n *.sh" } },
    },
  });

  await click("Snapshots", page, "link");
  await click("Use snapshots", page, "switch");
  await click("Build now");
  await page.getByText(/^Setup version 3, with acme\/shop at/).waitFor();
  await page.locator("pre", { hasText: "Warming the cache" }).waitFor();
});

test("an edit that someone else's save has overtaken is refused, and stays in the form", async () => {
  await goTo(page, "/projects/SHOP/environment");
  await page.getByLabel("Startup").fill("echo mine");
  await world.call("environments.restore", { projectId, version: 2 });
  await click("Save");
  expect(await page.getByRole("alert").textContent()).toMatch(/is at version \d, not \d/);
  expect(await page.getByLabel("Startup").inputValue()).toBe("echo mine");
  await page.getByText("was saved while you were editing").waitFor();
  await click("Discard changes");
  expect(await page.getByLabel("Startup").inputValue()).toBe("");
});

test.each([
  ["environment", "typing", () => page.getByLabel("Startup").fill("echo unsaved")],
  ["general", "removing a row", () => click("Remove this repository")],
])("leaving the %s page after %s asks first, by a link, Back or a reload", async (name, _, edit) => {
  await goTo(page, "/projects/SHOP/variables");
  await goTo(page, `/projects/SHOP/${name}`);
  await edit();
  const discard = page.getByRole("button", { name: "Discard changes" });
  await discard.waitFor();
  const leave = () => click("Variables", page, "link");
  expect(await answering("dismiss", leave)).toBe("confirm");
  expect(await answering("dismiss", () => page.evaluate(() => void history.back()))).toBe("confirm");
  expect(await answering("dismiss", () => page.evaluate(() => location.reload()))).toBe("beforeunload");
  expect([page.url(), await discard.count()]).toEqual([`${world.url}/projects/SHOP/${name}`, 1]);
  await answering("accept", leave);
  await page.getByRole("heading", { name: "Variables" }).waitFor();
});

test("Escape asks before it closes a dialog that has been written in", async () => {
  await goTo(page, "/projects/SHOP/automations");
  await click("New automation");
  await page.getByLabel("Prompt").fill("A long prompt.");
  await answering("dismiss", () => page.keyboard.press("Escape"));
  expect(await page.getByLabel("Prompt").inputValue()).toBe("A long prompt.");
  await page.getByLabel("Prompt").clear();
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
});

test("a project's form follows someone else's change until it is edited, and then says so", async () => {
  async function changeElsewhere(linearTeams) {
    await world.call("projects.configure", { projectId, linearTeams });
    // The app asks again when its tab comes back into view, if its answer is two seconds old.
    await waitFor("the app to ask again", async () => {
      await page.evaluate(() => window.dispatchEvent(new Event("visibilitychange")));
      return (await teams.inputValue()) === linearTeams.join() || page.getByText("while you were editing").isVisible();
    });
  }
  const teams = page.getByLabel("Linear teams");
  await goTo(page, "/projects/SHOP/general");
  await changeElsewhere(["OPS"]);
  expect(await teams.inputValue()).toBe("OPS");
  await teams.fill("");
  await changeElsewhere(["ENG"]);
  await click("Save");
  expect(await page.getByRole("alert").textContent()).toContain("since you read it (linear teams)");
  expect(await teams.inputValue()).toBe("");

  await page.getByLabel("Name", { exact: true }).fill("The shop");
  await teams.fill("OPS");
  await click("Save");
  await page.getByText("Project saved").waitFor();
  const { projects } = await world.call("projects.list");
  expect(projects.find(({ key }) => key === projectId)).toMatchObject({ name: "The shop", linearTeams: ["ENG"] });
  await goTo(page, "/");
});

test("a tool cache or a variable that someone else has added is not lost to a page that has not shown it", async () => {
  const { key: projectId } = await world.project({ toolCachePaths: [] });
  const dialog = page.getByRole("dialog");
  await page.goto(`${world.url}/projects/${projectId}/packages`);
  await click("Add a cache");
  await dialog.getByLabel("Directory").fill(".mine");
  await world.call("toolCaches.configure", { projectId, paths: [".theirs"] });
  await click("Add", dialog);
  await dialog.getByText("since you read it").waitFor();
  await page.getByText(".theirs").waitFor();
  await click("Add", dialog);
  await dialog.waitFor({ state: "detached" });
  expect((await world.call("environments.inspect", { projectId })).toolCachePaths).toEqual([".theirs", ".mine"]);

  await goTo(page, `/projects/${projectId}/variables`);
  await page.getByRole("button", { name: "Add", exact: true }).first().click();
  await dialog.getByLabel("Name").fill("KEY");
  await dialog.getByLabel("Value").fill("my-own-value");
  await world.call("variables.set", { projectId, name: "KEY", value: "their-own-value" });
  await click("Save", dialog);
  await dialog.getByText("since you read it").waitFor();
  await click("Cancel");
  await submitDialog("Replace", { Value: "my-own-value" });
});

test("a new sign-in link works in the tab where one was refused", async () => {
  const visitor = await openPage(browser);
  await visitor.goto(`${world.url}/sign-in#used-up`);
  await click("Sign in with this link", visitor);
  await visitor.getByRole("alert").waitFor();
  await signIn(visitor, world);
  expect(visitor.faults).toEqual([]);
  await visitor.context().close();
});

test("unsaved instructions outlast a visit elsewhere, and a skill is neither added twice nor saved unread", async () => {
  const skill = { path: "skills/deploy/SKILL.md", content: "---\nname: deploy\ndescription: Deploys\n---\n" };
  await world.call("drive.save", skill);
  await page.goto(`${world.url}/settings/instructions`);
  await page.getByLabel("AGENTS.md").fill("Write tests first.");
  await goTo(page, "/");
  await goTo(page, "/settings/instructions");
  await click("Save");
  await page.getByText("Instructions saved").waitFor();
  expect(await world.call("drive.read", { path: "AGENTS.md" })).toEqual({ content: "Write tests first." });

  const dialog = page.getByRole("dialog");
  await click("Add a skill");
  await dialog.getByLabel("Skill", { exact: true }).fill("deploy");
  await click("Add");
  expect(await dialog.getByRole("alert").textContent()).toContain("already");
  await click("Cancel");

  await page.route("**/drive.read", (route) => route.fulfill({ status: 403, json: { message: "Not now." } }));
  await click("Edit", page.getByRole("listitem").filter({ hasText: "deploy/SKILL.md" }));
  await dialog.getByText("Not now.").waitFor();
  expect(await dialog.getByRole("button", { name: "Save" }).count()).toBe(0);
  await page.unroute("**/drive.read");
  await click("Try again");
  expect(await dialog.getByRole("textbox").inputValue()).toBe(skill.content);
  await dialog.getByRole("textbox").fill("Mine.");
  await world.call("drive.save", { ...skill, content: "Theirs." });
  await click("Save", dialog);
  await dialog.getByText("since you read it").waitFor();
  expect(await dialog.getByRole("textbox").inputValue()).toBe("Mine.");
  await click("Cancel");
});

test("a draft of instructions that has been overtaken says so and is refused, and one that changes nothing is dropped", async () => {
  const [field, notice] = [page.getByLabel("AGENTS.md"), page.getByText("while you were editing")];
  async function saveElsewhere(content) {
    await world.call("drive.save", { path: "AGENTS.md", content });
    await page.goto(`${world.url}/settings/instructions`);
  }
  await saveElsewhere("One.");
  await field.fill("One. Or");
  await field.fill("One.");
  await saveElsewhere("Two.");
  expect(await field.inputValue()).toBe("Two.");

  await field.fill("Mine.");
  await saveElsewhere("Three.");
  await click("Save");
  await page.getByText("since you read it").waitFor();
  expect([await field.inputValue(), await notice.count()]).toEqual(["Mine.", 1]);
  await click("Discard changes");
  expect([await field.inputValue(), await notice.count()]).toEqual(["Three.", 0]);
});

test("a page that failed to load is asked for again on the next visit", async () => {
  await page.route("**/mcp.list", (route) => route.fulfill({ status: 403, json: { message: "Not now." } }));
  await page.goto(`${world.url}/projects/SHOP/mcp`);
  await page.getByText("Not now.").waitFor();
  await page.unroute("**/mcp.list");
  await goTo(page, "/");
  await goTo(page, "/projects/SHOP/mcp");
  expect(await page.getByRole("main").textContent()).toContain("No MCP servers.");
});

test.each([
  [
    "/projects/SHOP/variables",
    "Import .env",
    { "The content of a .env file": "\uFEFFIMPORTED=a-long-enough-value\r\n" },
    "IMPORTED",
  ],
  ["/projects/SHOP/packages", "Add a cache", { Directory: "~/.cache/pip" }, ".cache/pip"],
  [
    "/projects/SHOP/automations",
    "New automation",
    { Name: "Yearly", Prompt: "Tidy up.", "Cron line": "0 0 1 1 *" },
    "Yearly",
  ],
  ["/settings/instructions", "Add a skill", { Skill: "release-notes" }, "release-notes/SKILL.md"],
  ["/settings/reactions", "Add a bot", { "GitHub login": "ReviewBot[bot]" }, "reviewbot"],
  ["/settings/usage", "Set a cap", { "Dollars a month": "750" }, "of $750.00 this month"],
  ["/settings/account", "New token", { Name: "Laptop" }, "Your new token"],
  ["/settings/members", "Invite", { Name: "Invited" }, "Sign-in link for Invited"],
])("%s: %s", async (path, trigger, fields, shown) => {
  await goTo(page, path);
  await submitDialog(trigger, fields);
  await eventually(() => page.locator("body").textContent()).toContain(shown);
  await page.keyboard.press("Escape");
});

test("two removals from the image, the second before the first is answered, both hold", async () => {
  const { key } = await world.project();
  const services = ["one", "two"].map((name, index) => ({ name, command: "sleep infinity", port: 8001 + index }));
  await world.call("images.configure", { projectId: key, services });
  await page.goto(`${world.url}/projects/${key}/packages`);
  const clicked = Promise.withResolvers();
  await page.route("**/images.configure", (route) => clicked.promise.then(() => route.continue()));
  await click("Remove one");
  await click("Remove two");
  clicked.resolve();
  await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
  await page.unroute("**/images.configure");
  expect((await world.call("images.inspect", { projectId: key })).latestBuild.services).toEqual([]);
});

test("a user's email is cleared, and the role that someone else gave them meanwhile stays", async () => {
  const { id } = await world.call("users.create", { name: "Moved", email: "moved@example.com" });
  await page.goto(`${world.url}/settings/members`);
  await click("Edit", page.getByRole("listitem").filter({ hasText: "moved@example.com" }));
  await page.getByLabel("Email").clear();
  await world.call("users.configure", { userId: id, role: "admin" });
  await click("Save");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect((await world.call("users.list")).users.find((user) => user.id === id)).toMatchObject({
    email: null,
    role: "admin",
  });
});

test("an MCP server is added and removed, and a reaction and a project's members are set", async () => {
  await goTo(page, "/projects/SHOP/mcp");
  await click("Add a server");
  await page.getByLabel("Reached by").selectOption("local");
  for (const [label, value] of Object.entries({ Name: "docs", Command: "docs-server", Variables: "KEY=a=b" }))
    await page.getByRole("dialog").getByLabel(label, { exact: true }).fill(value);
  expect(await accessibilityFaults(page)).toEqual([]);
  await click("Add");
  await page.getByText("docs-server · KEY").waitFor();
  await submitDialog("Delete docs");
  expect((await world.call("mcp.list", { projectId })).servers).toEqual([]);

  await goTo(page, "/settings/reactions");
  await click("Org", page, "tab");
  await page.getByRole("heading", { name: "Reviews" }).waitFor();
  await page.getByLabel("Conflicts").selectOption("Ignore");
  await eventually(async () => (await world.call("settings.inspect")).org.reactions.conflicts).toBe("ignore");

  await goTo(page, "/projects/SHOP/general");
  await page.getByLabel("Open to every member").uncheck();
  await page.getByLabel("Demo Member").check();
  await click("Save");
  await eventually(async () => (await world.call("projects.list")).projects.at(-1)).toMatchObject({
    members: [expect.any(String)],
    slackChannels: ["C0SHOP"],
  });
});

test("in the playground a Slack mention opens a pull request, red CI wakes its thread, and the app merges it", async () => {
  const { hurry } = githubHelpers(world);
  await goTo(page, "/playground");
  await page.getByLabel("Write in the channel").fill("@capy we don't ship on Fridays");
  await page.keyboard.press("Enter");
  await page.getByText("in a pull request.").waitFor();
  expect(await page.getByRole("tabpanel").textContent()).not.toMatch(/:[a-z_]+:|\|/);
  await click("GitHub", page, "tab");
  await click("Turn CI red");
  await waitFor("the second push", async () => {
    await hurry();
    return JSON.stringify(await world.events({ code: "PLAY-1" }, "turn_ended")).includes("pushed another commit");
  });
  await click("Turn CI green");

  await page.getByRole("link", { name: /ship on Fridays/ }).click();
  await page.getByRole("button", { name: /^GitHub.*Checks failed/ }).waitFor();
  await page.getByRole("list", { name: "Checks" }).getByText("Passed").waitFor();
  await submitDialog("Merge");
  await page.getByRole("complementary").getByText("Merged").waitFor();
  expect((await world.call("audit.list", { action: "pullRequests.merge" })).records).toMatchObject([
    { actorName: "Admin", details: { repository: "acme/notes" } },
  ]);
});

test.each([
  ["Linear", "Create an issue and delegate it", "Note the support hours"],
  ["GitHub", "Open an issue", "@capy note the glossary"],
])("in the playground a %s user gets an answer", async (platform, label, text) => {
  await goTo(page, "/playground");
  await click(platform, page, "tab");
  await page.getByLabel(label).fill(text);
  await page.keyboard.press("Enter");
  await eventually(() => page.getByRole("tabpanel").textContent()).toContain("It is in NOTES.md");
});
