import type { User } from "../access/tables.ts";
import { findProject, findRoutedProject, isOpenTo, listProjects } from "../projects/find-project.ts";
import type { Project } from "../projects/tables.ts";
import type { Queryable } from "../store/database.ts";
import type { ThreadStart } from "./wake-event.ts";

export type ProjectChoice = { project: Project } | { question: string } | { refusal: string };

/** The place's project, else the one named, else the only or the default one. */
export async function chooseProject(
  db: Queryable,
  user: User,
  platform: string,
  start: ThreadStart,
): Promise<ProjectChoice> {
  const routed = start.places && (await findRoutedProject(db, platform, start.places));
  if (routed) {
    return isOpenTo(routed, user)
      ? { project: routed }
      : { refusal: `Project ${routed.key} is not open to you. An admin can add you.` };
  }
  const named = start.projectKey && (await findProject(db, user, start.projectKey));
  if (named) return { project: named };

  const open = await listProjects(db, user);
  if (open.length === 0)
    return { refusal: "No project is open to you yet. An admin can create one, or add you to one." };
  const usual = open.length === 1 ? open[0] : open.find(({ isDefault }) => isDefault);
  if (usual && !start.projectKey) return { project: usual };
  const fault = start.projectKey ? `There is no project ${start.projectKey} that is open to you. ` : "";
  const choices = open.map(({ key }) => `\`project=${key}\``).join(", ");
  return { question: `${fault}Which project is this for? Reply with one of: ${choices}` };
}
