export const LINEAR_SCOPES = "read,write,app:assignable,app:mentionable";
export const LINEAR_CALLBACK_PATH = "/oauth/linear/callback";

export interface LinearApp {
  /** What people will mention. Linear refuses a name that contains its own. */
  name: string;
  /** Where a browser reaches the hub. */
  appUrl: string;
  /** Where Linear reaches the hub's /webhooks, if that is elsewhere. */
  publicUrl?: string;
}

/** Linear's form for a new OAuth application, filled in. */
export function linearManifestUrl({ name, appUrl, publicUrl = appUrl }: LinearApp): string {
  const [app = "", webhooks] = [appUrl, publicUrl].map((url) => url.replace(/\/+$/, ""));
  const form = new URLSearchParams([
    ["distribution", "private"],
    ["developer.name", "Rouse"],
    ["oauth.client_name", name],
    ["oauth.client_uri", app],
    ["oauth.redirect_uris", `${app}${LINEAR_CALLBACK_PATH}`],
    ["oauth.grant_types", "authorization_code"],
    ["oauth.grant_types", "client_credentials"],
    ["webhook.enabled", "true"],
    ["webhook.url", `${webhooks}/webhooks/linear`],
    ["webhook.resourceTypes", "AgentSessionEvent"],
    ["webhook.resourceTypes", "Comment"],
  ]);
  return `https://linear.app/settings/api/applications/new?${form}`;
}
