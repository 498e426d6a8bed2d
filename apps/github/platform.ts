import { systemClock } from "../../core/clock.ts";
import { failWith } from "../../core/errors.ts";
import type { Platform } from "../../core/platform.ts";
import { APP_PERMISSIONS } from "./manifest.ts";
import { readGitHubSettings } from "./settings.ts";

export const github: Platform = {
  name: "GitHub",
  async connect(hub, env) {
    const settings = readGitHubSettings(env);
    if (!settings) return {};
    hub.masker.add(settings.GITHUB_PRIVATE_KEY);
    return (await import("./assemble.ts")).assembleGitHub(hub, settings);
  },
  async check(env) {
    const settings = readGitHubSettings(env);
    if (!settings) return undefined;
    const { createGitHubClient } = await import("./client.ts");
    const { data: app } = await createGitHubClient(settings, systemClock)
      .apps.getAuthenticated()
      .catch(failWith("Check GITHUB_APP_ID and GITHUB_PRIVATE_KEY"));
    const granted: Record<string, string | undefined> = app?.permissions ?? {};
    const missing = Object.entries(APP_PERMISSIONS)
      // Without this one, only a push that changes a workflow is refused.
      .filter(([name, level]) => name !== "workflows" && granted[name] !== "write" && granted[name] !== level)
      .map(([name, level]) => `${name} (${level})`);
    if (missing.length > 0) throw new Error(`Give the app permission on: ${missing.join(", ")}`);
    if (app?.installations_count === 0)
      throw new Error(`Install the app on your repositories: ${app.html_url}/installations/new`);
    return `the app ${app?.slug}`;
  },
};
