import type { Trust } from "../threads/tables.ts";

export interface PushFacts {
  trust: Trust;
  isBranch: boolean;
  isBase: boolean;
  isProtected: boolean;
  exists: boolean;
  isDeletion: boolean;
  /** How the thread came by the branch, if it did. */
  claim: "created" | "pointed_at" | undefined;
  dropsOthersCommits: boolean;
  containsSecret: boolean;
}

/** Why one ref's update is refused, if it is. */
export function refusePush(facts: PushFacts): string | undefined {
  const table: [applies: boolean, reason: string][] = [
    [facts.trust !== "ordinary", "this thread may read the repository but not push to it"],
    [!facts.isBranch, "only branches may be pushed, not tags or other refs"],
    [facts.isBase, "this is the base branch: push a new branch and open a pull request"],
    [facts.isProtected, "this branch is protected: push a new branch and open a pull request"],
    [facts.exists && !facts.claim, "this thread did not create this branch: choose another name"],
    [facts.isDeletion && facts.claim !== "created", "a thread may delete only a branch that it created"],
    [facts.dropsOthersCommits, "this would discard commits that someone else pushed: fetch, then merge or rebase"],
    [facts.containsSecret, "a commit contains the value of a secret: take it out of every commit, not just the last"],
  ];
  return table.find(([applies]) => applies)?.[1];
}
