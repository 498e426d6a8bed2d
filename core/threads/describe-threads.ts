import { and, inArray, sql } from "drizzle-orm";
import { z } from "zod";
import { users } from "../access/tables.ts";
import { pullRequests } from "../git/tables.ts";
import type { Queryable } from "../store/database.ts";
import { THREAD_STATUSES, threadStatus } from "./status.ts";
import { messages, type Thread, threads, waits } from "./tables.ts";
import { findWaits } from "./waits.ts";

export const threadDescription = z.object({
  id: z.string(),
  code: z.string(),
  title: z.string(),
  projectId: z.string(),
  owner: z.object({ id: z.string(), name: z.string() }),
  status: z.enum(THREAD_STATUSES),
  archived: z.boolean(),
  paused: z.boolean().describe("By the runaway guard"),
  needsPerson: z.boolean().describe("It asked a question, was paused, failed, or holds a message for its owner"),
  kind: z.string(),
  parentId: z.string().nullable(),
  isPrivate: z.boolean(),
  failure: z.string().nullable(),
  queueReason: z.string().nullable(),
  waitingOn: z.array(z.object({ kind: z.string(), key: z.string(), label: z.string() })),
  pullRequests: z.array(z.object({ repository: z.string(), number: z.number(), url: z.string() })),
  model: z.string().nullable(),
  dollars: z.number(),
  lastSeq: z.number(),
  createdAt: z.date(),
  activeAt: z.date(),
});

/** `needsPerson`, as a condition on the threads table. */
export const needsPerson = sql`(
  ${threads.isAsking} or ${threads.isPaused} or ${threads.failure} is not null
  or ${threads.id} = any(array(
    select thread_id from ${messages} where state = 'held'
    union all select thread_id from ${waits} where kind = 'confirmation'
  ))
)`;

export type ThreadDescription = z.infer<typeof threadDescription>;

export async function describeThreads(db: Queryable, rows: Thread[]): Promise<ThreadDescription[]> {
  const ids = rows.map(({ id }) => id);
  const [holding, waitsByThread, pulls, owners] = await Promise.all([
    db
      .selectDistinct({ id: messages.threadId })
      .from(messages)
      .where(and(inArray(messages.threadId, ids), sql`${messages.state} = 'held'`)),
    findWaits(db, ids),
    db.select().from(pullRequests).where(inArray(pullRequests.threadId, ids)).orderBy(pullRequests.createdAt),
    db
      .select()
      .from(users)
      .where(
        inArray(
          users.id,
          rows.map(({ ownerId }) => ownerId),
        ),
      ),
  ]);
  const pullsByThread = Map.groupBy(pulls, ({ threadId }) => threadId);
  const names = new Map(owners.map(({ id, name }) => [id, name]));
  return rows.map((thread) => {
    const waitingOn = waitsByThread.get(thread.id) ?? [];
    const status = threadStatus(thread, waitingOn);
    return threadDescription.parse({
      ...thread,
      owner: { id: thread.ownerId, name: names.get(thread.ownerId) },
      status,
      paused: thread.isPaused,
      queueReason: status === "queued" ? (thread.queueReason ?? "worker") : null,
      needsPerson:
        thread.isAsking ||
        thread.isPaused ||
        thread.failure !== null ||
        holding.some(({ id }) => id === thread.id) ||
        waitingOn.some(({ kind }) => kind === "confirmation"),
      isPrivate: thread.participants !== null,
      waitingOn,
      pullRequests: pullsByThread.get(thread.id) ?? [],
    });
  });
}
