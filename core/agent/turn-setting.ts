import { eq } from "drizzle-orm";
import { type User, users } from "../access/tables.ts";
import type { Hub } from "../hub.ts";
import { machines } from "../machines/tables.ts";
import { type Project, projects } from "../projects/tables.ts";
import type { Masker } from "../secrets/masker.ts";
import { only } from "../store/database.ts";
import type { Thread } from "../threads/tables.ts";

/** What stays the same for the length of a turn. */
export interface TurnSetting {
  hub: Hub;
  /** As it was when the lease was taken. */
  thread: Thread;
  project: Project;
  owner: User;
  /** Knows every secret that the thread's machine may hold. */
  masker: Masker;
  hasMachine: boolean;
}

export async function loadTurnSetting(hub: Hub, thread: Thread): Promise<TurnSetting> {
  const { project, owner, machineId } = only(
    await hub.db
      .select({ project: projects, owner: users, machineId: machines.id })
      .from(projects)
      .innerJoin(users, eq(users.id, thread.ownerId))
      .leftJoin(machines, eq(machines.id, thread.machineId))
      .where(eq(projects.id, thread.projectId)),
  );
  return { hub, thread, project, owner, masker: hub.masker, hasMachine: machineId !== null };
}
