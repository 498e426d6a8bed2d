import type { Octokit } from "@octokit/rest";
import { LRUCache } from "lru-cache";
import { fromNow, MINUTE_MS } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import { createGitHubClient } from "./client.ts";
import { isMissing } from "./errors.ts";
import type { GitHubSettings } from "./settings.ts";

/** Long enough for a slow clone or push to finish on the token that it began with. */
const EXPIRY_MARGIN_MS = 10 * MINUTE_MS;

/** Each purpose gets a token of its own, for one repository. */
const PERMISSIONS = {
  read: { contents: "read" },
  write: { contents: "write", workflows: "write" },
  pull_requests: { contents: "read", pull_requests: "write" },
} as const;

export type Purpose = keyof typeof PERMISSIONS;

export interface RepositoryAccess {
  octokit: Octokit;
  token: string;
  expiresAt: Date;
  owner: string;
  repo: string;
}

export type Installations = (repository: string, purpose: Purpose) => Promise<RepositoryAccess>;

export function createInstallations(hub: Hub, settings: GitHubSettings): Installations {
  const app = createGitHubClient(settings, hub.clock);
  const minted = new Map<string, Date>();

  function keepMasked(token: string, expiresAt: Date): void {
    hub.masker.add(token);
    minted.set(token, expiresAt);
    for (const [old, expiry] of minted) {
      if (expiry < hub.clock.now() && minted.delete(old)) hub.masker.forget(old);
    }
  }

  async function mint(repository: string, purpose: Purpose): Promise<RepositoryAccess> {
    const [owner = "", repo = ""] = repository.split("/");
    const { data: installation } = await app.apps.getRepoInstallation({ owner, repo }).catch((error) => {
      throw isMissing(error)
        ? new Refusal("FORBIDDEN", `The GitHub App is not installed on ${repository}, or there is no such repository.`)
        : error;
    });
    // Asking for more than was granted fails the token. Asking for less lets the call that needs it say what is missing.
    const granted: Record<string, string | undefined> | undefined = installation.permissions;
    const permissions = Object.entries(PERMISSIONS[purpose]).flatMap(([name, level]) => {
      if (granted && !granted[name]) return [];
      return [[name, granted?.[name] === "read" ? "read" : level]];
    });
    const { data } = await app.apps.createInstallationAccessToken({
      installation_id: installation.id,
      repositories: [repo],
      permissions: { metadata: "read", ...Object.fromEntries(permissions) },
    });
    const expiresAt = new Date(data.expires_at);
    keepMasked(data.token, expiresAt);
    return { octokit: createGitHubClient(settings, hub.clock, data.token), token: data.token, expiresAt, owner, repo };
  }

  const tokens = new LRUCache<string, RepositoryAccess, { repository: string; purpose: Purpose }>({
    max: 5000,
    fetchMethod: (_key, _stale, { context }) => mint(context.repository, context.purpose),
  });
  return (repository, purpose) => {
    const key = `${repository} ${purpose}`;
    const known = tokens.peek(key);
    const forceRefresh = known !== undefined && known.expiresAt < fromNow(hub.clock, EXPIRY_MARGIN_MS);
    return tokens.forceFetch(key, { context: { repository, purpose }, forceRefresh });
  };
}
