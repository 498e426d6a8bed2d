import { eq, inArray, type SQL, sql } from "drizzle-orm";
import { Refusal } from "../../errors.ts";
import { changeSettings, findSettings } from "../../settings/store-settings.ts";
import { only, type Transaction } from "../../store/database.ts";
import { type User, users } from "../tables.ts";
import { FIRST_ADMIN_ID, FIRST_ADMIN_NAME } from "../tokens.ts";

const UNIQUE_VIOLATION = "23505";

type Reference = { table: string; column: string; isList: boolean };

/** Columns that may hold a user's id and have no foreign key to say so. */
const UNMARKED = [
  "threads.turn_asker_id",
  "spending.subject",
  "spending_caps.subject",
  "attachments.uploader_id",
  "drive_files.drive",
];

/** Lists of ids that are not users'. */
const OTHER_LISTS = ["threads.payers"];

/** Read from the catalog, so that a table added later cannot be forgotten: foreign keys to users, and lists of ids. */
const REFERENCES = sql`
  select relname as table, attname as column, atttypid = 'uuid[]'::regtype as "isList"
  from pg_attribute join pg_class on pg_class.oid = attrelid
  where relkind = 'r' and not attisdropped
    and relnamespace = (select relnamespace from pg_class where oid = 'users'::regclass)
    and relname || '.' || attname not in ${OTHER_LISTS}
    and (atttypid = 'uuid[]'::regtype or relname || '.' || attname in ${UNMARKED} or exists (
      select from pg_constraint where confrelid = 'users'::regclass and conrelid = attrelid and conkey = array[attnum]))
  order by 1, 2`;

/** False, with nothing changed, if a unique index refuses the statement. */
function attempt(tx: Transaction, statement: SQL): Promise<boolean> {
  return tx
    .transaction((savepoint) => savepoint.execute(statement))
    .then(
      () => true,
      (error) => (error.cause?.code === UNIQUE_VIOLATION ? false : Promise.reject(error)),
    );
}

async function repoint(tx: Transaction, reference: Reference, fromId: string, toId: string): Promise<void> {
  const [table, column] = [sql.identifier(reference.table), sql.identifier(reference.column)];
  if (reference.isList) {
    const replaced = sql`array_replace(array_remove(${column}, ${toId}::uuid), ${fromId}::uuid, ${toId}::uuid)`;
    await tx.execute(sql`update ${table} set ${column} = ${replaced} where ${column} @> array[${fromId}::uuid]`);
    return;
  }
  const isTheirs = sql`${column} = ${fromId}`;
  if (await attempt(tx, sql`update ${table} set ${column} = ${toId} where ${isTheirs}`)) return;
  // Both have a row for the same thing, such as one personal variable. The user who stays keeps theirs.
  const rows = await tx.execute<{ ctid: string }>(sql`select ctid::text from ${table} where ${isTheirs} for update`);
  for (const { ctid } of rows)
    await attempt(tx, sql`update ${table} set ${column} = ${toId} where ctid = ${ctid}::tid`);
  await tx.execute(sql`delete from ${table} where ${isTheirs}`);
}

/** Where both have an AGENTS.md, the user who stays gets one after the other. */
async function joinInstructions(tx: Transaction, fromId: string, toId: string): Promise<void> {
  await tx.execute(sql`
    update drive_files as kept set content = kept.content || ${"\n\n"} || other.content from drive_files as other
    where kept.drive = ${toId} and other.drive = ${fromId}
      and kept.path = 'AGENTS.md' and other.path = kept.path and other.content <> kept.content`);
}

/** Where both offered one folder, the computer that was connected last takes the other's threads. */
async function joinComputers(tx: Transaction, userIds: string[]): Promise<void> {
  await tx.execute(sql`
    with twins as (
      delete from computers as other using computers as kept
      where other.owner_id in ${userIds} and kept.owner_id in ${userIds}
        and (other.name, other.folder) = (kept.name, kept.folder)
        and (other.connected_until, other.id) < (kept.connected_until, kept.id)
      returning other.id as other_id, kept.id as kept_id)
    update threads set computer_id = kept_id from twins where computer_id = other_id`);
}

/** Makes two users one, who has all that either had. The caller must have proof that they are one person. */
export async function mergeUsers(tx: Transaction, mainId: string, otherId: string): Promise<User> {
  const both = await tx
    .select()
    .from(users)
    .where(inArray(users.id, [mainId, otherId]))
    .orderBy(users.id)
    .for("update");
  const [main, other] = [mainId, otherId].map((id) => both.find((user) => user.id === id));
  if (!main || !other) throw new Refusal("NOT_FOUND", `There is no user ${main ? otherId : mainId}.`);
  if (main === other) return main;

  // The first admin's id is fixed, and their first name is only a placeholder.
  const [stays, goes] = other.id === FIRST_ADMIN_ID ? [other, main] : [main, other];
  const { name } = main.id === FIRST_ADMIN_ID && main.name === FIRST_ADMIN_NAME ? other : main;
  // A user's settings are one row, so they are joined field by field.
  const layers = [await findSettings(tx, other.id), await findSettings(tx, main.id)];
  for (const { user: own } of layers) await changeSettings(tx, stays.id, own);
  await joinInstructions(tx, goes.id, stays.id);
  await joinComputers(tx, [goes.id, stays.id]);
  // The index of words has them under their owner's id.
  await tx.execute(sql`update threads set is_indexed = false where owner_id = ${goes.id}`);
  for (const reference of await tx.execute<Reference>(REFERENCES)) await repoint(tx, reference, goes.id, stays.id);
  await tx.delete(users).where(eq(users.id, goes.id));
  const merged = {
    name,
    suspended: stays.id !== FIRST_ADMIN_ID && (main.suspended || other.suspended),
    email: main.email ?? other.email,
    role: other.role === "admin" ? other.role : main.role,
  };
  return only(await tx.update(users).set(merged).where(eq(users.id, stays.id)).returning());
}
