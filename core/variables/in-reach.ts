import { and, eq, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import { describeError, Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { type McpServer, mcpServers } from "../mcp/tables.ts";
import type { Queryable } from "../store/database.ts";
import { type Thread, threads } from "../threads/tables.ts";
import { type Variable, variables } from "./tables.ts";

/** A thread, or the project and owner of one that is yet to be made. */
export type Reach = Pick<Thread, "projectId" | "ownerId"> & { machineId?: string };

/** The shared variables, and those of one person and one thread. */
export function isWithinReach(projectId: string, userId?: string, threadId?: string): SQL | undefined {
  const isOrIsUnset = (column: typeof variables.userId | typeof variables.threadId, id?: string) =>
    or(isNull(column), id ? eq(column, id) : undefined);
  return and(
    eq(variables.projectId, projectId),
    isOrIsUnset(variables.threadId, threadId),
    isOrIsUnset(variables.userId, userId),
  );
}

export function findFilled(db: Queryable, condition: SQL | undefined): Promise<Variable[]> {
  return db
    .select()
    .from(variables)
    .where(and(condition, isNotNull(variables.sealedValue)))
    .execute();
}

/** What a thread can come across. A helper on its parent's machine may read what the parent's variables left there. */
export function findInReach(
  db: Queryable,
  { projectId, ownerId, machineId }: Reach,
): Promise<[Variable[], McpServer[]]> {
  const onMachine = machineId && db.select({ id: threads.id }).from(threads).where(eq(threads.machineId, machineId));
  // Within an `or`, an index can look up the members of an array, but not the rows of a subquery.
  const isNeighbours = onMachine
    ? and(eq(variables.projectId, projectId), sql`${variables.threadId} = any(array${onMachine})`)
    : undefined;
  return Promise.all([
    findFilled(db, or(isWithinReach(projectId, ownerId), isNeighbours)),
    db.select().from(mcpServers).where(eq(mcpServers.projectId, projectId)).execute(),
  ]);
}

export function decrypt(hub: Hub, { name, sealedValue }: Variable): string {
  try {
    return hub.cipher.decrypt(sealedValue ?? "");
  } catch (error) {
    const advice = `Put that key back, or set ${name} again.`;
    throw new Refusal("CONFLICT", `No machine starts without the variable ${name}. ${describeError(error)} ${advice}`);
  }
}
