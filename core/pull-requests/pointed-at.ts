import { and, eq, like } from "drizzle-orm";
import { users } from "../access/tables.ts";
import { type Claim, pointAtBranch } from "../git/branch-claims.ts";
import type { Hub } from "../hub.ts";
import { shortName } from "../projects/repositories.ts";
import type { Repository } from "../projects/tables.ts";
import { messages, type Thread } from "../threads/tables.ts";
import type { PullName } from "./names.ts";
import { mayWrite } from "./write-access.ts";

/** Whether a message names the pull request: by its address, as `acme/api#7`, `api#7` or `#7`, or as "PR 7". */
export function namesPull(text: string, { repository, number }: PullName): boolean {
  const [full, short] = [repository, shortName({ name: repository })].map((name) => RegExp.escape(name));
  const forms = [`/${full}/pull/`, `(?<![\\w./&-])(?:${full}|${short})?#`, "\\b(?:PR|pull request) ?#?"];
  return new RegExp(`(?:${forms.join("|")})${number}(?!\\w)`, "i").test(text);
}

/** Gives a thread someone else's branch to push to, if a writer has named that branch's pull request to it. */
export async function claimIfPointedAt(
  hub: Hub,
  thread: Thread,
  repository: Repository,
  branch: string,
): Promise<Claim | undefined> {
  if (repository.url || thread.trust !== "ordinary") return undefined;
  const pull = await hub.codeHost?.findOpenPullRequest(repository.name, branch);
  if (!pull) return undefined;
  const said = await hub.db
    .select({ text: messages.text, user: users })
    .from(messages)
    .innerJoin(users, eq(users.id, messages.userId))
    .where(and(eq(messages.threadId, thread.id), eq(messages.state, "read"), like(messages.text, `%${pull.number}%`)));
  const pointers = new Map(said.filter(({ text }) => namesPull(text, pull)).map(({ user }) => [user.id, user]));
  for (const user of pointers.values()) {
    if (await mayWrite(hub, user, repository.name)) return pointAtBranch(hub.db, thread.id, repository.name, branch);
  }
  return undefined;
}
