import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { MIN_SECRET_LENGTH } from "../secrets/secret-forms.ts";
import { lockName } from "../store/lock-name.ts";
import { type Variable, variables } from "./tables.ts";

export const MAX_VALUE_BYTES = 16 * 1024;
const MAX_VARIABLES = 300;
/** The shell's own, and those that it will not let anyone set. */
const RESERVED_NAME = /^(PATH|HOME|USER|SHELL|PWD|IFS|UID|EUID|PPID|GROUPS|SHELLOPTS|BASH.*|ROUSE_COMMAND)$/;

/** Whose variables: the project's, one person's or one thread's. */
export type Holder = Pick<Variable, "projectId" | "scope" | "userId" | "threadId">;

export interface GivenVariable {
  name: string;
  value: string;
}

export interface Marks {
  /** Left out, a mark stays as it was; a new variable is sensitive and reaches the agent's shell. */
  sensitive?: boolean;
  setupOnly?: boolean;
}

/** Why a variable cannot be set. Never quotes the value. */
export function findVariableFault({ name, value }: GivenVariable): string | undefined {
  const table: [applies: boolean, fault: string][] = [
    [
      !/^[A-Za-z_]\w{0,127}$/.test(name),
      "a name is up to 128 letters, digits and underscores, and starts with no digit",
    ],
    [RESERVED_NAME.test(name), `${name} belongs to the machine's shell`],
    [Buffer.byteLength(value) > MAX_VALUE_BYTES, `the value of ${name} is over ${MAX_VALUE_BYTES / 1024} KiB`],
  ];
  return table.find(([applies]) => applies)?.[1];
}

function isHeldBy({ projectId, userId, threadId }: Holder): SQL | undefined {
  return and(
    eq(variables.projectId, projectId),
    userId ? eq(variables.userId, userId) : isNull(variables.userId),
    threadId ? eq(variables.threadId, threadId) : isNull(variables.threadId),
  );
}

/**
 * Sets all or none, and gives warnings. An empty value only declares a name, and leaves one that has a value alone.
 * `check` may refuse, given the holder's variables as they are under the lock.
 */
export async function setVariables(
  hub: Hub,
  holder: Holder,
  given: GivenVariable[],
  marks: Marks,
  check?: (held: Pick<Variable, "name" | "updatedAt">[]) => void,
): Promise<string[]> {
  const fault = given.map(findVariableFault).find(Boolean);
  if (fault) throw new Refusal("BAD_REQUEST", `The variable cannot be set: ${fault}.`);
  const tooMany = new Refusal("BAD_REQUEST", `A scope holds ${MAX_VARIABLES} variables at most.`);
  if (given.length > MAX_VARIABLES) throw tooMany;
  if (given.length === 0) return [];
  const values = new Map(given.map(({ name, value }) => [name, value]));
  const updatedAt = hub.clock.now();
  const rows = [...values].map(([name, value]) => ({
    ...holder,
    name,
    sealedValue: value ? hub.cipher.encrypt(value) : null,
    isSensitive: marks.sensitive ?? true,
    isSetupOnly: marks.setupOnly ?? false,
    updatedAt,
  }));
  const stored = await hub.db.transaction(async (tx) => {
    await lockName(tx, `variables ${holder.projectId}`);
    check?.(
      await tx.select({ name: variables.name, updatedAt: variables.updatedAt }).from(variables).where(isHeldBy(holder)),
    );
    const written = await tx
      .insert(variables)
      .values(rows)
      .onConflictDoUpdate({
        target: [variables.projectId, variables.threadId, variables.userId, variables.name],
        set: {
          sealedValue: sql`excluded.sealed_value`,
          isSensitive: marks.sensitive,
          isSetupOnly: marks.setupOnly,
          updatedAt,
        },
        setWhere: sql`excluded.sealed_value is not null or ${variables.sealedValue} is null`,
      })
      .returning();
    if ((await tx.$count(variables, isHeldBy(holder))) > MAX_VARIABLES) throw tooMany;
    return written;
  });
  const isTooShort = (value = "") => value !== "" && value.trim().length < MIN_SECRET_LENGTH;
  return stored
    .filter(({ name, isSensitive }) => isSensitive && isTooShort(values.get(name)))
    .map(({ name }) => `${name} is not masked, because it has fewer than ${MIN_SECRET_LENGTH} characters.`);
}

export async function deleteVariable(hub: Hub, holder: Holder, name: string): Promise<void> {
  const deleted = await hub.db.delete(variables).where(and(isHeldBy(holder), eq(variables.name, name)));
  if (deleted.count === 0) throw new Refusal("NOT_FOUND", `There is no ${holder.scope} variable ${name}.`);
}
