import type { OwnedPull } from "../../core/git/tables.ts";
import type { Project } from "../../core/projects/tables.ts";
import type { PullName } from "../../core/pull-requests/names.ts";
import type { Conversation } from "../../core/wakes/tables.ts";
import type { Subject } from "../../handlers/github/remarks.ts";
import type { GitHub } from "./connection.ts";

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
