import type { OwnedPull } from "../../core/git/tables.ts";
import type { Project } from "../../core/projects/tables.ts";
import type { PullName } from "../../core/pull-requests/names.ts";
import { findPull } from "../../core/pull-requests/records.ts";
import type { Queryable } from "../../core/store/database.ts";
import { findConversation } from "../../core/wakes/conversations.ts";
import type { Conversation } from "../../core/wakes/tables.ts";
import { githubAddress } from "../../handlers/github/address.ts";
import type { Subject } from "../../handlers/github/remarks.ts";
import type { GitHub } from "./connection.ts";

/** The thread that hears an issue or a pull request is its owner, else the one that its conversation talks to. */
export async function findListeners(
  db: Queryable,
  name: PullName,
): Promise<Pick<Venue, "owned" | "conversation" | "threadId">> {
  const [owned, conversation] = await Promise.all([findPull(db, name), findConversation(db, githubAddress(name))]);
  return { owned, conversation, threadId: owned?.threadId ?? conversation?.threadId ?? undefined };
}

/** Where something was said, and who is listening there. */
export interface Venue {
  github: GitHub;
  /** Those that have the repository. */
  projects: Project[];
  name: PullName;
  /** As the delivery had it. */
  subject: Subject;
  owned: OwnedPull | undefined;
  conversation: Conversation | undefined;
  threadId: string | undefined;
  /** When the delivery came. */
  at: Date;
}
