import { and, desc, eq, isNull, not } from "drizzle-orm";
import { z } from "zod";
import type { User } from "../access/tables.ts";
import type { Queryable } from "../store/database.ts";
import { backgroundCommands } from "../waiting/tables.ts";
import { watches } from "../watches/tables.ts";
import { describeThreads, threadDescription } from "./describe-threads.ts";
import { selectVisibleThreads } from "./find-thread.ts";
import { type Thread, threads } from "./tables.ts";

const MAX_CHILDREN = 200;

export const threadActivity = z.object({
  activity: z
    .array(
      z.object({ kind: z.enum(["watch", "command"]), id: z.string(), label: z.string(), until: z.date().nullable() }),
    )
    .describe("What runs for the thread without its waiting on it"),
  children: z.array(threadDescription).describe("Its subagents, crew, reviews, side chats and forks"),
});

export async function describeActivity(
  db: Queryable,
  user: User,
  { id }: Thread,
): Promise<z.infer<typeof threadActivity>> {
  const [watching, running, children] = await Promise.all([
    db
      .select()
      .from(watches)
      .where(and(eq(watches.threadId, id), isNull(watches.prompt)))
      .orderBy(watches.createdAt),
    db
      .select()
      .from(backgroundCommands)
      .where(
        and(eq(backgroundCommands.threadId, id), not(backgroundCommands.wakes), not(backgroundCommands.isStopped)),
      ),
    selectVisibleThreads(db, user, eq(threads.parentId, id)).orderBy(desc(threads.position)).limit(MAX_CHILDREN),
  ]);
  return {
    activity: [
      ...watching.map(({ id, kind, target, note, expiresAt }) => ({
        kind: "watch" as const,
        id,
        label: `Watching ${kind === "webhook" ? "a webhook" : target}: ${note.slice(0, 100)}`,
        until: expiresAt,
      })),
      ...running.map(({ id, command, deadline }) => ({
        kind: "command" as const,
        id,
        label: `Running ${command.slice(0, 100)}`,
        until: deadline,
      })),
    ],
    children: children.length > 0 ? await describeThreads(db, children) : [],
  };
}
