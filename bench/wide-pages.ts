import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { openPlayground } from "../apps/demo/playground.ts";
import { PROJECT_PAGES, projectPath, SETTINGS_PAGES } from "../apps/web/shell/places.ts";
import { followSignInLink, launchBrowser, openPage, signIn } from "../test/support/browser.ts";
import { createWorld } from "../test/support/world.ts";
import { sample, time } from "./measure.ts";
import type { Timings, WideHub } from "./wide-hub.ts";
import { createdGitHubApp } from "./wide-inputs.ts";

const PAGES = [
  "/",
  "/sign-in",
  "/link/token",
  "/threads/S2-1",
  "/reference",
  "/settings/new-project",
  ...Object.keys(SETTINGS_PAGES).map((name) => `/settings/${name}`),
  "/projects/S2",
  ...Object.keys(PROJECT_PAGES).map((name) => projectPath("S2", name)),
];
const FINISH_GITHUB = "/settings/connect/github";
const PLAYGROUND = "/playground";

/** Of the routes that the app spells out. The rest come from the two tables of pages. */
export function untimedPages(): string[] {
  const sources = globSync(join(import.meta.dirname, "../apps/web/**/*.tsx")).map((file) => readFileSync(file, "utf8"));
  const routes = sources.flatMap((source) => source.match(/(?<=<Route\b.*? path=")[^"]+/g) ?? []);
  const timed = [...PAGES, FINISH_GITHUB, PLAYGROUND];
  return routes.filter((pathname) => !timed.some((path) => new URLPattern({ pathname }).test({ pathname: path })));
}

/** Runs in the page: the time, since the navigation began, of the first frame with nothing left loading. */
function timeOfLoaded(): Promise<number> {
  return new Promise((resolve) => {
    const look = () => {
      const isLoaded = document.querySelector("main h1") && !document.querySelector("[aria-label=Loading]");
      if (isLoaded) setTimeout(() => resolve(performance.now()));
      else requestAnimationFrame(look);
    };
    look();
  });
}

const timeLoad = (page: Page, url: string): Promise<number> =>
  page.goto(url, { waitUntil: "commit" }).then(() => page.evaluate(timeOfLoaded));

/** That page shows nothing: it is done when it leaves for the simulator. */
async function timeFinishingGitHub(page: Page, hub: WideHub): Promise<number> {
  const url = `${hub.hub.url}${FINISH_GITHUB}?${new URLSearchParams(await createdGitHubApp(hub))}`;
  const isInstallation = (address: URL) => address.href.startsWith(hub.github.url);
  await page.route(isInstallation, (route) => route.fulfill({ body: "" }), { times: 1 });
  return time(() => page.goto(url, { waitUntil: "commit" }).then(() => page.waitForURL(isInstallation)));
}

export async function* timePages(hub: WideHub, browser: Browser, count: number): Timings {
  await using page = await openPage(browser);
  await followSignInLink(page, hub.hub.url + (await hub.call<{ path: string }>("users.signInLink", {})).path);
  for (const path of PAGES) yield [`The page ${path}`, await sample(count, () => timeLoad(page, hub.hub.url + path))];
  yield [`The page ${FINISH_GITHUB}`, await sample(count, () => timeFinishingGitHub(page, hub))];
}

/** Only the demo's hub has one. */
export async function timePlayground(count: number): Promise<number[]> {
  await using resources = new AsyncDisposableStack();
  const world = resources.adopt(await createWorld(), ({ close }) => close());
  await openPlayground(world, world.hub);
  const page = await openPage(resources.use(await launchBrowser()));
  await signIn(page, world);
  return await sample(count, () => timeLoad(page, world.url + PLAYGROUND));
}
