import { and, eq, isNull } from "drizzle-orm";
import { z } from "zod";
import { defineTool, isOrdinary } from "../agent/tool.ts";
import { DAY_MS, fromNow } from "../clock.ts";
import { Refusal } from "../errors.ts";
import { pickRepository } from "../projects/repositories.ts";
import { watchPullRequest } from "../pull-requests/ownership.ts";
import { storableText } from "../secrets/storable.ts";
import { only, type Queryable } from "../store/database.ts";
import { findAskers } from "../threads/askers.ts";
import { underLease } from "../threads/lease.ts";
import { announceChange } from "../threads/update-thread.ts";
import { requireChannelFor } from "./channel-access.ts";
import { gitHubEvents } from "./github-events.ts";
import { watches } from "./tables.ts";
import { resolveTrigger } from "./triggers.ts";

const MAX_WATCHES = 20;

export async function stopWatch(db: Queryable, threadId: string, watchId: string): Promise<void> {
  const { count } = await db
    .delete(watches)
    .where(and(eq(watches.id, watchId), eq(watches.threadId, threadId), isNull(watches.prompt)));
  if (count === 0) throw new Refusal("NOT_FOUND", `The thread has no watch ${watchId}.`);
}

export const watch = defineTool({
  name: "watch",
  description:
    "Wakes you when something happens: on GitHub, in a Slack channel, or when a webhook URL, which this gives you, is called.",
  input: z.object({
    kind: z.enum(["github", "slack", "webhook"]),
    target: z.string().max(300).optional().describe("owner/repo, owner/repo#number, or a Slack channel's id"),
    events: gitHubEvents,
    days: z.number().positive().max(30, "must be 30 at most").default(7),
    note: z.string().max(2000).describe("What to do then; it is read back to you"),
  }),
  isOffered: isOrdinary,
  async run({ kind, target: given, events, days, note }, { hub, thread, project, masker }) {
    const askers = await findAskers(hub.db, thread);
    const ownerId = only(askers.splice(-1)).id;
    const { target, url } = await resolveTrigger(hub, project, ownerId, { kind, target: given, events }, thread);
    if (kind === "slack") for (const other of askers) await requireChannelFor(hub, other.id, target, thread);
    const [name, number] = kind === "github" && !events ? target.split("#") : [];
    if (number && (await watchPullRequest(hub, thread, pickRepository(project, name).name, Number(number)))) {
      return {
        content: `This thread now looks after ${target}: its checks, reviews, conflicts and merge will wake you.`,
      };
    }
    const expiresAt = fromNow(hub.clock, days * DAY_MS);
    const { id } = await underLease(hub, thread, async (change) => {
      const { tx } = change;
      if ((await tx.$count(watches, eq(watches.threadId, thread.id))) >= MAX_WATCHES)
        throw new Refusal("CONFLICT", `A thread may have ${MAX_WATCHES} watches at most.`);
      announceChange(change, thread.id);
      const values = {
        projectId: project.id,
        threadId: thread.id,
        ownerId,
        kind,
        target,
        events: kind === "github" ? events : undefined,
        note: storableText(masker, note),
      };
      return only(
        await tx
          .insert(watches)
          .values({ ...values, expiresAt, dueAt: expiresAt, createdAt: hub.clock.now() })
          .returning(),
      );
    });
    return {
      content: `${url ? `POST to ${url} to wake this thread.` : `Watching ${target}.`} The watch is ${id}, and lasts until ${expiresAt.toISOString()}.`,
    };
  },
});

export const unwatch = defineTool({
  name: "stop_watching",
  description: "Ends one of your watches.",
  input: z.object({ watchId: z.guid() }),
  isOffered: isOrdinary,
  async run({ watchId }, { hub, thread }) {
    await stopWatch(hub.db, thread.id, watchId);
    return { content: "Stopped." };
  },
});
