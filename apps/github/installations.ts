import type { Octokit } from "@octokit/rest";
import { LRUCache } from "lru-cache";
import { fromNow, MINUTE_MS } from "../../core/clock.ts";
import { isMissing, Refusal } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import { currentName, recordRename } from "../../core/pull-requests/renames.ts";
import { Allowance } from "./allowance.ts";
import { createGitHubClient } from "./client.ts";
import { createConditionalFetch, type Fetch } from "./conditional-fetch.ts";
import type { GitHubSettings } from "./settings.ts";

/** Long enough for a slow clone or push to finish on the token that it began with. */
const EXPIRY_MARGIN_MS = 10 * MINUTE_MS;

/** Each purpose gets a token of its own, for one repository. */
const PERMISSIONS = {
  read: { contents: "read" },
  write: { contents: "write", workflows: "write" },
  observe: {
    contents: "read",
    pull_requests: "read",
    issues: "read",
    checks: "read",
    statuses: "read",
    actions: "read",
  },
  pull_requests: { contents: "read", pull_requests: "write" },
  comment: { pull_requests: "write", issues: "write" },
  /** Resolving a review thread takes the same permissions. */
  merge: { contents: "write", workflows: "write", pull_requests: "write" },
  rerun: { actions: "write" },
} as const;

export type Purpose = keyof typeof PERMISSIONS;

export interface RepositoryAccess {
  octokit: Octokit;
  token: string;
  expiresAt: Date;
  owner: string;
  repo: string;
  allowance: Allowance;
}

export interface Installations {
  /** Acts as the app itself. */
  app: Octokit;
  access(repository: string, purpose: Purpose): Promise<RepositoryAccess>;
  /** For when an installation has changed. */
  forgetTokens(): void;
}

export function createInstallations(hub: Hub, settings: GitHubSettings): Installations {
  const app = createGitHubClient(settings, hub.clock);
  const conditionalFetch = createConditionalFetch();
  const minted = new Map<string, Date>();
  const allowances = new Map<number, Allowance>();

  function keepMasked(token: string, expiresAt: Date): void {
    hub.masker.add(token);
    minted.set(token, expiresAt);
    for (const [old, expiry] of minted) {
      if (expiry < hub.clock.now() && minted.delete(old)) hub.masker.forget(old);
    }
  }

  /** A token cannot be minted for a former name, but a call by that name is still answered. */
  async function findNewName(installation_id: number, owner: string, repo: string): Promise<boolean> {
    const { data } = await app.apps.createInstallationAccessToken({
      installation_id,
      permissions: { metadata: "read" },
    });
    keepMasked(data.token, new Date(data.expires_at));
    const { data: found } = await createGitHubClient(settings, hub.clock, data.token).repos.get({ owner, repo });
    const isRenamed = found.full_name.toLowerCase() !== `${owner}/${repo}`.toLowerCase();
    if (isRenamed) await recordRename(hub.db, `${owner}/${repo}`, found.full_name, found.id);
    return isRenamed;
  }

  async function mint(repository: string, purpose: Purpose): Promise<RepositoryAccess> {
    const [owner = "", repo = ""] = (await currentName(hub.db, repository)).split("/");
    const { data: installation } = await app.apps.getRepoInstallation({ owner, repo }).catch((error) => {
      throw isMissing(error)
        ? new Refusal("FORBIDDEN", `The GitHub App is not installed on ${repository}, or there is no such repository.`)
        : error;
    });
    // Asking for more than was granted fails the token. Asking for less lets the call that needs it say what is missing.
    const granted: Record<string, string | undefined> | undefined = installation.permissions;
    const wanted = Object.entries(PERMISSIONS[purpose]).flatMap(([name, level]) => {
      if (granted && !granted[name]) return [];
      return [[name, granted?.[name] === "read" ? "read" : level]];
    });
    const permissions = { metadata: "read", ...Object.fromEntries(wanted) };
    const { data } = await app.apps
      .createInstallationAccessToken({ installation_id: installation.id, repositories: [repo], permissions })
      .catch(async (error) => {
        const isInvalid = error instanceof Refusal && error.code === "BAD_REQUEST";
        return isInvalid && (await findNewName(installation.id, owner, repo))
          ? { data: undefined }
          : Promise.reject(error);
      });
    if (!data) return mint(repository, purpose);

    const { token } = data;
    const expiresAt = new Date(data.expires_at);
    keepMasked(token, expiresAt);
    const allowance = allowances.get(installation.id) ?? new Allowance(hub.clock);
    allowances.set(installation.id, allowance);
    const fetch: Fetch = async (url, init) => {
      const response = await conditionalFetch(url, init);
      allowance.note(response.headers);
      if (response.status === 401) forgetTokens();
      return response;
    };
    return { octokit: createGitHubClient(settings, hub.clock, token, fetch), token, expiresAt, owner, repo, allowance };
  }

  const tokens = new LRUCache<string, RepositoryAccess, { repository: string; purpose: Purpose }>({
    max: 5000,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => mint(context.repository, context.purpose),
  });
  const forgetTokens = () => tokens.clear();

  function access(repository: string, purpose: Purpose): Promise<RepositoryAccess> {
    const key = `${repository.toLowerCase()} ${purpose}`;
    const known = tokens.peek(key);
    const forceRefresh = known !== undefined && known.expiresAt < fromNow(hub.clock, EXPIRY_MARGIN_MS);
    return tokens.forceFetch(key, { context: { repository, purpose }, forceRefresh });
  }

  return { app, access, forgetTokens };
}
