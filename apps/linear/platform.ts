import { systemClock } from "../../core/clock.ts";
import { failWith } from "../../core/errors.ts";
import type { Platform } from "../../core/platform.ts";
import type { FrontEnd } from "../../core/wakes/front-end.ts";
import { beginInstall, callbackRoute } from "./install.ts";
import { LINEAR_CALLBACK_PATH } from "./manifest.ts";
import { checkClient } from "./oauth.ts";
import { readLinearSettings } from "./settings.ts";

/** The front-end of a hub that has an app's id and secret. */
export interface InstallableFrontEnd extends FrontEnd {
  beginInstall?(appUrl: string): Promise<string>;
}

export const linear: Platform = {
  name: "Linear",
  async connect(hub, env) {
    const settings = readLinearSettings(env);
    if (!settings) return {};
    const { createLinearFrontEnd } = await import("./front-end.ts");
    const frontEnd: InstallableFrontEnd = createLinearFrontEnd(hub, settings);
    if ("LINEAR_ACCESS_TOKEN" in settings) return { frontEnd };
    frontEnd.beginInstall = (appUrl) => beginInstall(hub, settings, appUrl);
    return { frontEnd, routes: { [LINEAR_CALLBACK_PATH]: callbackRoute(hub, settings) } };
  },
  async check(env) {
    const settings = readLinearSettings(env);
    if (!settings) return undefined;
    if (!("LINEAR_ACCESS_TOKEN" in settings)) {
      await checkClient(settings);
      return `the app ${settings.LINEAR_CLIENT_ID}`;
    }
    const [{ createLinearApi }, { readViewer }] = await Promise.all([import("./client.ts"), import("./directory.ts")]);
    const api = createLinearApi(settings.LINEAR_API_URL, async () => settings.LINEAR_ACCESS_TOKEN, systemClock);
    const viewer = await readViewer(api).catch(failWith("Check LINEAR_ACCESS_TOKEN"));
    return `@${viewer.displayName} in ${viewer.organization.name}`;
  },
};
