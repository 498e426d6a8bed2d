import type { Hub } from "../hub.ts";
import { claimIfPointedAt } from "../pull-requests/pointed-at.ts";
import { type Claim, findClaim } from "./branch-claims.ts";
import type { GitAccess } from "./git-access.ts";
import type { PushFacts } from "./push-rules.ts";

export const BRANCH_PREFIX = "refs/heads/";

/** What the push rules ask that the pushed commits have no part in. */
type RefFacts = Omit<PushFacts, "isDeletion" | "dropsOthersCommits" | "containsSecret">;

/** The facts about a ref that a thread wants to push, and the claim that it has on it. */
export async function findRefFacts(
  hub: Hub,
  { thread, repository, mirror }: GitAccess,
  ref: string,
): Promise<{ facts: RefFacts; claim: Claim | undefined }> {
  const isBranch = ref.startsWith(BRANCH_PREFIX);
  const name = ref.slice(BRANCH_PREFIX.length);
  const exists = isBranch && mirror.branches.has(name);
  const known = await findClaim(hub.db, thread, repository.name, name);
  const [claim, isProtected] = await Promise.all([
    known ?? (exists ? claimIfPointedAt(hub, thread, repository, name) : undefined),
    // One rule over all branches makes each of them protected. A thread's own is left to the code host's rules.
    exists && !repository.url && !known?.isCreator && hub.codeHost?.isProtected(repository.name, name),
  ]);
  const facts: RefFacts = {
    trust: thread.trust,
    isBranch,
    isBase: [mirror.defaultBranch ?? "main", repository.baseBranch].includes(name),
    isProtected: Boolean(isProtected),
    exists,
    claim: claim && (claim.isCreator ? "created" : "pointed_at"),
  };
  return { facts, claim };
}
