import { and, eq, exists, isNotNull, ne, type SQL, sql } from "drizzle-orm";
import type { Queryable } from "../store/database.ts";
import { type Thread, threads } from "../threads/tables.ts";
import { backgroundCommands } from "../waiting/tables.ts";
import { machines } from "./tables.ts";

/**
 * For a query of `machines`: whether ending its processes would cut into a turn or a background command.
 * The turn of `asker` does not count, and neither do commands if it has asked for the new image.
 */
export function hasWork(db: Queryable, asker?: Pick<Thread, "id" | "awaitsImage">): SQL {
  const isOnMachine = eq(threads.machineId, machines.id);
  const turns = db
    .select()
    .from(threads)
    .where(and(isOnMachine, isNotNull(threads.openTurn), asker && ne(threads.id, asker.id)));
  const commands = db
    .select()
    .from(backgroundCommands)
    .innerJoin(threads, eq(threads.id, backgroundCommands.threadId))
    .where(isOnMachine);
  return asker?.awaitsImage ? exists(turns) : sql`(${exists(turns)} or ${exists(commands)})`;
}
