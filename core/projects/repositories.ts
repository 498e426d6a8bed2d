import { unescape as decodePercents } from "node:querystring";
import { z } from "zod";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { LOCAL_PATH } from "../outbound/open-remote.ts";
import type { Project, Repository } from "./tables.ts";

const SEGMENT = String.raw`(?!\.{1,2}(?:/|$))[\w.][\w.-]{0,99}`;
const REMOTE_URL = /^(https?:\/\/|ssh:\/\/\w|\w[\w.-]*@\w[\w.-]*:)\S+$/;

export const repositoryInput = z.strictObject({
  name: z
    .string()
    .trim()
    .regex(new RegExp(`^${SEGMENT}/${SEGMENT}$`), "must be owner/repo"),
  url: z.string().trim().max(2000).optional().describe("For a git remote that is not on the GitHub App"),
  baseBranch: z
    .string()
    .trim()
    .regex(/^[^\s~^:?*[\\-][^\s~^:?*[\\]*$/, "must be a branch name")
    .optional(),
});

export function shortName(repository: Pick<Repository, "name">): string {
  return repository.name.slice(repository.name.indexOf("/") + 1);
}

export function checkoutPath(repository: Pick<Repository, "name">): string {
  return `/workspace/${shortName(repository)}`;
}

function toRepository(hub: Hub, input: z.infer<typeof repositoryInput>): Repository {
  const { name, url } = input;
  if (!url) {
    if (hub.codeHost) return input;
    throw new Refusal("BAD_REQUEST", `${name} needs a url, because no GitHub App is connected.`);
  }
  if (LOCAL_PATH.test(url)) return input;
  if (!REMOTE_URL.test(url)) {
    throw new Refusal("BAD_REQUEST", `The url of ${name} must be https, ssh or an absolute path.`);
  }
  const parsed = URL.parse(url);
  if (!parsed?.protocol.startsWith("http") || !(parsed.username || parsed.password)) return input;
  const sealedCredentials = hub.cipher.encrypt(decodePercents(`${parsed.username}:${parsed.password}`));
  return { ...input, url: Object.assign(parsed, { username: "", password: "" }).href, sealedCredentials };
}

/** Checks what an admin gave, and moves any credentials out of the URLs. One that is given again keeps those it had. */
export function toRepositories(
  hub: Hub,
  inputs: z.infer<typeof repositoryInput>[],
  before: Repository[] = [],
): Repository[] {
  const folders = inputs.map((input) => shortName(input).toLowerCase());
  const twice = folders.find((folder, index) => folders.indexOf(folder) !== index);
  if (twice) throw new Refusal("BAD_REQUEST", `Two repositories would both be checked out at /workspace/${twice}.`);
  return inputs.map((input) => ({
    sealedCredentials: before.find(({ url }) => url && url === input.url)?.sealedCredentials,
    ...toRepository(hub, input),
  }));
}

/** Finds one of a project's repositories by its full or short name. With only one, the name may be left out. */
export function pickRepository(project: Project, name: string | undefined): Repository {
  const wanted = name?.toLowerCase();
  const [match, another] = project.repositories.filter(
    (repository) => !wanted || [repository.name, shortName(repository)].some((known) => known.toLowerCase() === wanted),
  );
  if (match && !another) return match;
  const known = project.repositories.map((repository) => repository.name).join(", ") || "none";
  const fault = name ? `${name} is not a repository of project ${project.key}` : "Name the repository";
  throw new Refusal("NOT_FOUND", `${fault}. The project has: ${known}.`);
}
