import { and, eq } from "drizzle-orm";
import type { Hub } from "../hub.ts";
import type { Masker } from "../secrets/masker.ts";
import type { Queryable } from "../store/database.ts";
import type { Thread, Trust } from "../threads/tables.ts";
import { decrypt, findFilled, findInReach, isWithinReach } from "./in-reach.ts";
import { SCOPES, type Scope, type Variable, variables } from "./tables.ts";
import { maskerFor } from "./thread-masker.ts";

export const SCOPES_BY_TRUST: Record<Trust, readonly Scope[]> = { ordinary: SCOPES, review: ["shared"], outsider: [] };

/** The values that a machine is given. */
export interface MachineVariables {
  /** For the agent's shell. */
  shell: Record<string, string>;
  /** For setup scripts. */
  setup: Record<string, string>;
  /** The sensitive values that the machine may hold, those that a narrower scope now hides among them. */
  secrets: string[];
}

/** `neighbours` are the variables of other threads on the same machine. */
function toMachineVariables(hub: Hub, rows: Variable[], neighbours: Variable[] = []): MachineVariables {
  const all = rows
    .toSorted((left, right) => SCOPES.indexOf(left.scope) - SCOPES.indexOf(right.scope))
    .map((row) => ({ ...row, value: decrypt(hub, row) }));
  const winners = [...new Map(all.map((variable) => [variable.name, variable])).values()];
  const toRecord = (chosen: typeof all) => Object.fromEntries(chosen.map(({ name, value }) => [name, value]));
  return {
    shell: toRecord(winners.filter(({ isSetupOnly }) => !isSetupOnly)),
    setup: toRecord(winners),
    secrets: [
      ...all.filter(({ isSensitive }) => isSensitive).map(({ value }) => value),
      ...neighbours.filter(({ isSensitive }) => isSensitive).map((row) => decrypt(hub, row)),
    ],
  };
}

export async function loadThreadVariables(
  hub: Hub,
  thread: Thread,
): Promise<{ variables: MachineVariables; masker: Masker }> {
  const inReach = await findInReach(hub.db, thread);
  const given = inReach[0].filter(
    ({ scope, threadId }) => SCOPES_BY_TRUST[thread.trust].includes(scope) && (threadId ?? thread.id) === thread.id,
  );
  const neighbours = inReach[0].filter(({ threadId }) => threadId && threadId !== thread.id);
  return { variables: toMachineVariables(hub, given, neighbours), masker: maskerFor(hub, inReach) };
}

export async function loadSharedVariables(hub: Hub, projectId: string): Promise<MachineVariables> {
  return toMachineVariables(hub, await findFilled(hub.db, isWithinReach(projectId)));
}

/** Whether the thread's machine gets variables of its owner's own. */
export async function carriesPersonalVariables(db: Queryable, { trust, projectId, ownerId }: Thread): Promise<boolean> {
  const isOwners = and(eq(variables.projectId, projectId), eq(variables.userId, ownerId));
  return SCOPES_BY_TRUST[trust].includes("personal") && (await findFilled(db, isOwners)).length > 0;
}
