import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { chromium } from "playwright-core";
import { installFromSystem } from "../../apps/cli/setup/set-up.ts";
import { findProgram } from "../../bin/programs.mjs";
import { buildWebApp } from "../../bin/web-build.mjs";

const findChromium = () => process.env.ROUSE_CHROMIUM ?? findProgram("chromium");

/** The system's Chromium, which is installed if it is missing, and a fresh build of the app for it to show. */
export async function launchBrowser() {
  if (!findChromium()) installFromSystem([{ program: "chromium", system: "chromium" }]);
  const [browser] = await Promise.all([
    chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] }),
    buildWebApp(),
  ]);
  return browser;
}

/** A page in a profile of its own. `faults` collects uncaught errors, and whatever the page asked of another host. */
export async function openPage(browser, options = {}) {
  const context = await browser.newContext({
    viewport: { width: 1360, height: 860 },
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => /^https?:\/\/(?!127\.0\.0\.1)/.test(request.url()) && faults.push(request.url()));
  return Object.assign(page, { faults });
}

export async function followSignInLink(page, link) {
  await page.goto(link);
  await page.getByRole("button", { name: "Sign in with this link" }).click();
  await page.getByRole("main").locator("header").waitFor();
}

export async function signIn(page, world, token = world.token) {
  await followSignInLink(page, world.url + (await world.call("users.signInLink", {}, token)).path);
}

/** Moves within the app, and waits until the new page has taken the old one's place and has loaded. */
export async function goTo(page, path) {
  await page.evaluate((path) => {
    window.leftBehind = location.pathname === path ? undefined : document.querySelector("main h1, main header");
    history.pushState(null, "", path);
  }, path);
  await page.waitForFunction(
    () =>
      !window.leftBehind?.isConnected &&
      document.querySelector("main h1") &&
      !document.querySelector("[aria-label=Loading]"),
  );
}

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** What axe finds serious or critical on the page as it is. */
export async function accessibilityFaults(page, rules = undefined) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(AXE);
  const { violations } = await page.evaluate(
    (runOnly) => window.axe.run({ runOnly, resultTypes: ["violations"], preload: false }),
    rules,
  );
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)} ${failureSummary}`),
    );
}
