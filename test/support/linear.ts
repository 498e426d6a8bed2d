import { and, eq, like } from "drizzle-orm";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { outbox } from "../../core/outbox/tables.ts";
import { deliveries } from "../../core/wakes/tables.ts";
import { useWorld } from "./world.ts";

export const HUB_URL = "https://rouse.example";

export const useLinearWorld = (options = {}) => useWorld({ env: { ROUSE_URL: HUB_URL }, ...options });

/**
 * A new project that a Linear team of the same key is routed to, an issue of that team, and its first thread. It has a
 * repository only if `settings` has `files`.
 */
export async function openIssue(world, details = {}, settings = {}) {
  const project = await world.project({ ...(!settings.files && { repositories: [] }), ...settings });
  await world.call("projects.configure", { projectId: project.key, linearTeams: [project.key] });
  const issue = world.linear.workspace.addIssue(project.key, "The export is slow", details);
  return { project, issue, thread: { code: `${project.key}-1` } };
}

/** Waits until every delivery is handled and everything in the outbox is sent. */
export function drained({ hub: { db } }) {
  const isEmpty = async (table) => (await db.$count(table, eq(table.state, "pending"))) === 0;
  return waitFor(
    "the queues to empty",
    async () => (await isEmpty(deliveries)) && (await isEmpty(outbox)) && isEmpty(deliveries),
  );
}

/** Waits until the thread has nothing left to do, or to say. */
export async function quiet(world, thread) {
  await drained(world);
  const state = await world.settled(thread);
  await drained(world);
  return state;
}

export async function threadsOf(world, project) {
  await drained(world);
  return (await world.call("threads.list", { projectId: project.key })).threads;
}

/** Why the hub did what it did with the delivery about a comment or a session. */
export async function reasonFor(world, { id }) {
  await drained(world);
  const isAboutIt = and(eq(deliveries.platform, "linear"), like(deliveries.key, `%${id}`));
  return (await world.hub.db.select().from(deliveries).where(isAboutIt))[0].reason;
}
