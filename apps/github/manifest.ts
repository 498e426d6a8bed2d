import { GITHUB_EVENTS } from "../../core/watches/github-events.ts";

/** All that the hub ever asks for. Each token is narrowed to one repository and one purpose. */
export const APP_PERMISSIONS = {
  metadata: "read",
  contents: "write",
  workflows: "write",
  pull_requests: "write",
  issues: "write",
  actions: "write",
  checks: "read",
  statuses: "read",
} as const;

export interface ManifestOptions {
  /** The hub's address. */
  url: string;
  /** Unique on GitHub, and 34 characters at most. */
  name: string;
  /** Where GitHub sends the browser with the code for the new app's credentials. */
  redirectUrl: string;
  /** Where it sends the browser after an installation. */
  setupUrl?: string;
  /** For signing in with the app, which also needs to read people's memberships and addresses. */
  callbackUrls?: string[];
}

const LOOPBACK = /^(localhost|.+\.localhost|127\.[\d.]+|\[::1\])$/;

/** What a browser posts to GitHub to create the app. GitHub refuses a loopback webhook, so such a hub polls instead. */
export function githubManifest({ url, name, redirectUrl, setupUrl, callbackUrls }: ManifestOptions) {
  const isReachable = !LOOPBACK.test(new URL(url).hostname);
  return {
    name,
    url,
    description: "Background coding agents that see their pull requests through to the merge.",
    public: false,
    redirect_url: redirectUrl,
    setup_url: setupUrl,
    callback_urls: callbackUrls,
    default_permissions: { ...APP_PERMISSIONS, ...(callbackUrls && { members: "read", emails: "read" }) },
    ...(isReachable && {
      hook_attributes: { url: `${url.replace(/\/+$/, "")}/webhooks/github`, active: true },
      // Events about the installation itself come without being asked for.
      default_events: GITHUB_EVENTS,
    }),
  };
}
