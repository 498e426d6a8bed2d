import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { requireOpenRemote } from "../outbound/open-remote.ts";
import type { Repository } from "../projects/tables.ts";
import type { CodeHost, Remote } from "./code-host.ts";

const MIN_TOKEN_LENGTH = 20;

export function requireCodeHost(hub: Hub, repository: Repository): CodeHost {
  if (repository.url)
    throw new Refusal("BAD_REQUEST", `${repository.name} is a plain git remote, which has no pull requests.`);
  if (!hub.codeHost) throw new Refusal("CONFLICT", `${repository.name} is on GitHub, but no GitHub App is connected.`);
  return hub.codeHost;
}

export async function findRemote(hub: Hub, repository: Repository, access: "read" | "write"): Promise<Remote> {
  const { url, sealedCredentials } = repository;
  if (!url) return requireCodeHost(hub, repository).remote(repository.name, access);
  await requireOpenRemote(hub, url);
  if (!sealedCredentials) return { url };
  const credentials = hub.cipher.decrypt(sealedCredentials);
  const [user = "", ...password] = credentials.split(":");
  // Some hosts take the token as the user name, with no password or a well-known one. A short name is only a name.
  if (user.length >= MIN_TOKEN_LENGTH) hub.masker.add(user);
  hub.masker.add(password.join(":"));
  return { url, credentials };
}
