import { and, eq, inArray, isNotNull, isNull, or, type SQL } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import { describeError, Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { credentialsOf } from "../mcp/server-settings.ts";
import { type McpServer, mcpServers } from "../mcp/tables.ts";
import type { Masker } from "../secrets/masker.ts";
import type { Queryable } from "../store/database.ts";
import type { Thread, Trust } from "../threads/tables.ts";
import { threads } from "../threads/tables.ts";
import { SCOPES, type Scope, type Variable, variables } from "./tables.ts";

export const SCOPES_BY_TRUST: Record<Trust, readonly Scope[]> = { ordinary: SCOPES, review: ["shared"], outsider: [] };

/** A thread, or the project and owner of one that is yet to be made. */
type Reach = Pick<Thread, "projectId" | "ownerId"> & { machineId?: string };

/** The values that a machine is given. */
export interface MachineVariables {
  /** For the agent's shell. */
  shell: Record<string, string>;
  /** For setup scripts. */
  setup: Record<string, string>;
  /** The sensitive values that the machine may hold, those that a narrower scope now hides among them. */
  secrets: string[];
}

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

function findFilled(db: Queryable, condition: SQL | undefined): Promise<Variable[]> {
  return db
    .select()
    .from(variables)
    .where(and(condition, isNotNull(variables.sealedValue)))
    .execute();
}

/** What a thread can come across. A helper on its parent's machine may read what the parent's variables left there. */
function findInReach(db: Queryable, { projectId, ownerId, machineId }: Reach): Promise<[Variable[], McpServer[]]> {
  const onMachine = machineId && db.select({ id: threads.id }).from(threads).where(eq(threads.machineId, machineId));
  const isNeighbours = onMachine
    ? and(eq(variables.projectId, projectId), inArray(variables.threadId, onMachine))
    : undefined;
  return Promise.all([
    findFilled(db, or(isWithinReach(projectId, ownerId), isNeighbours)),
    db.select().from(mcpServers).where(eq(mcpServers.projectId, projectId)).execute(),
  ]);
}

function decrypt(hub: Hub, { name, sealedValue }: Variable): string {
  try {
    return hub.cipher.decrypt(sealedValue ?? "");
  } catch (error) {
    const advice = `Put that key back, or set ${name} again.`;
    throw new Refusal("CONFLICT", `No machine starts without the variable ${name}. ${describeError(error)} ${advice}`);
  }
}

function toMachineVariables(hub: Hub, rows: Variable[]): MachineVariables {
  const all = rows
    .toSorted((left, right) => SCOPES.indexOf(left.scope) - SCOPES.indexOf(right.scope))
    .map((row) => ({ ...row, value: decrypt(hub, row) }));
  const winners = [...new Map(all.map((variable) => [variable.name, variable])).values()];
  const toRecord = (chosen: typeof all) => Object.fromEntries(chosen.map(({ name, value }) => [name, value]));
  return {
    shell: toRecord(winners.filter(({ isSetupOnly }) => !isSetupOnly)),
    setup: toRecord(winners),
    secrets: all.filter(({ isSensitive }) => isSensitive).map(({ value }) => value),
  };
}

// Working a secret's forms out takes longer than the query does. A sealed value is never the same twice.
const maskers = new LRUCache<string, { parent: Masker; masker: Masker }>({ max: 200 });

/** Never throws: a message must be stored even when a value cannot be decrypted. */
function maskerFor(hub: Hub, [rows, servers]: [Variable[], McpServer[]]): Masker {
  const sources = [
    ...rows
      .filter(({ isSensitive }) => isSensitive)
      .map((row) => ({ sealed: row.sealedValue, open: () => [decrypt(hub, row)] })),
    ...servers.map((server) => ({ sealed: server.sealedSettings, open: () => credentialsOf(hub.cipher, server) })),
  ];
  if (sources.length === 0) return hub.masker;
  const key = sources.map(({ sealed }) => sealed?.slice(0, 16)).join();
  const readable = ({ open }: (typeof sources)[number]) => {
    try {
      return open();
    } catch {
      return [];
    }
  };
  const known = maskers.get(key);
  const masker = known?.parent === hub.masker ? known.masker : hub.masker.including(sources.flatMap(readable));
  maskers.set(key, { parent: hub.masker, masker });
  return masker;
}

/** Hides the hub's own secrets and every sensitive value within the thread's reach. */
export async function threadMasker(hub: Hub, db: Queryable, thread: Reach): Promise<Masker> {
  return maskerFor(hub, await findInReach(db, thread));
}

export async function loadThreadVariables(
  hub: Hub,
  thread: Thread,
): Promise<{ variables: MachineVariables; masker: Masker }> {
  const inReach = await findInReach(hub.db, thread);
  const given = inReach[0].filter(
    ({ scope, threadId }) => SCOPES_BY_TRUST[thread.trust].includes(scope) && (threadId ?? thread.id) === thread.id,
  );
  return { variables: toMachineVariables(hub, given), masker: maskerFor(hub, inReach) };
}

export async function loadSharedVariables(hub: Hub, projectId: string): Promise<MachineVariables> {
  return toMachineVariables(hub, await findFilled(hub.db, isWithinReach(projectId)));
}

export async function hasPersonalVariables(db: Queryable, projectId: string, userId: string): Promise<boolean> {
  return (await findFilled(db, and(eq(variables.projectId, projectId), eq(variables.userId, userId)))).length > 0;
}
