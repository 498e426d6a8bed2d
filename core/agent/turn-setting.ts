import { eq } from "drizzle-orm";
import { type User, users } from "../access/tables.ts";
import { type MachinePlan, planMachine } from "../environments/machine-plan.ts";
import { environmentPrompt } from "../environments/prompt-sections.ts";
import type { Setup } from "../environments/setup.ts";
import { findSetup } from "../environments/versions.ts";
import type { Hub } from "../hub.ts";
import { findUsableImage } from "../images/image-state.ts";
import { machines } from "../machines/tables.ts";
import { type Project, projects } from "../projects/tables.ts";
import type { Masker } from "../secrets/masker.ts";
import { only } from "../store/database.ts";
import type { Thread } from "../threads/tables.ts";
import { loadThreadVariables, type MachineVariables } from "../variables/thread-variables.ts";

/** What stays the same for the length of a turn. */
export interface TurnSetting {
  hub: Hub;
  /** Brought up to date in place between steps. */
  thread: Thread;
  project: Project;
  owner: User;
  /** Knows every secret that the thread's machine may hold. */
  masker: Masker;
  /** By `performance.now()`. What a remote has said since then is fresh enough to start on. */
  beganAt: number;
  hasMachine: boolean;
  setup: Setup;
  variables: MachineVariables;
  plan: MachinePlan;
  /** What the system prompt says of the project's environment. */
  promptSections: string[];
}

export async function loadTurnSetting(hub: Hub, thread: Thread): Promise<TurnSetting> {
  const beganAt = performance.now();
  const [rows, { setup }, { variables, masker }, imageState] = await Promise.all([
    hub.db
      .select({ project: projects, owner: users, machine: machines })
      .from(projects)
      .innerJoin(users, eq(users.id, thread.ownerId))
      .leftJoin(machines, eq(machines.id, thread.machineId))
      .where(eq(projects.id, thread.projectId)),
    findSetup(hub.db, thread.projectId),
    loadThreadVariables(hub, thread),
    findUsableImage(hub, thread.projectId),
  ]);
  const { project, owner, machine } = only(rows);
  const plan = await planMachine(hub, thread, project, setup, imageState.image, machine);
  const promptSections = environmentPrompt(thread, project, setup, plan, imageState);
  return {
    hub,
    thread,
    project,
    owner,
    masker,
    beganAt,
    hasMachine: machine !== null,
    setup,
    variables,
    plan,
    promptSections,
  };
}
