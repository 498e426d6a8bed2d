import { systemClock } from "../../core/clock.ts";
import type { Platform } from "../../core/platform.ts";
import { readGitHubSettings } from "./settings.ts";

export const github: Platform = {
  name: "GitHub",
  async connect(hub, env) {
    const settings = readGitHubSettings(env);
    if (!settings) return {};
    hub.masker.add(settings.GITHUB_PRIVATE_KEY);
    const [{ createCodeHost }, { createInstallations }] = await Promise.all([
      import("./code-host.ts"),
      import("./installations.ts"),
    ]);
    return { codeHost: createCodeHost(createInstallations(hub, settings)) };
  },
  async check(env) {
    const settings = readGitHubSettings(env);
    if (!settings) return undefined;
    const { createGitHubClient } = await import("./client.ts");
    const { data: app } = await createGitHubClient(settings, systemClock)
      .apps.getAuthenticated()
      .catch((cause) => Promise.reject(new Error("Check GITHUB_APP_ID and GITHUB_PRIVATE_KEY", { cause })));
    const missing = ["contents", "pull_requests"].filter((permission) => app?.permissions[permission] !== "write");
    if (missing.length > 0) throw new Error(`Give the app write permission on: ${missing.join(", ")}`);
    if (app?.installations_count === 0)
      throw new Error(`Install the app on your repositories: ${app.html_url}/installations/new`);
    return `the app ${app?.slug}`;
  },
};
