import type { Browser } from "playwright-core";
import { PROJECT_PAGES, projectPath, SETTINGS_PAGES } from "../apps/web/shell/places.ts";
import { followSignInLink, openPage } from "../test/support/browser.ts";
import { sample } from "./measure.ts";
import type { Rig } from "./spine-rig.ts";
import type { Timings } from "./wide-hub.ts";

const PAGES = [
  "/",
  "/threads/S2-1",
  "/reference",
  "/settings/new-project",
  ...Object.keys(SETTINGS_PAGES).map((name) => `/settings/${name}`),
  ...Object.keys(PROJECT_PAGES).map((name) => projectPath("S2", name)),
];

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

export async function* timePages(rig: Rig, browser: Browser, count: number): Timings {
  await using page = await openPage(browser);
  await followSignInLink(page, rig.hub.url + (await rig.call<{ path: string }>("users.signInLink", {})).path);
  for (const path of PAGES) {
    const load = () => page.goto(rig.hub.url + path, { waitUntil: "commit" }).then(() => page.evaluate(timeOfLoaded));
    yield [`The page ${path}`, await sample(count, load)];
  }
}
