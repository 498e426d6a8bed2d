import { join } from "node:path";
import { sql } from "drizzle-orm";
import { drizzle, type PostgresJsDatabase } from "drizzle-orm/postgres-js";
import { migrate } from "drizzle-orm/postgres-js/migrator";
import postgres from "postgres";

const MIGRATIONS = join(import.meta.dirname, "../../migrations");
const MIGRATION_LOCK = 0x726f757365;
const POOL_SIZE = 16;
const MAX_PREPARED_PARAMETERS = 32;

export type Database = PostgresJsDatabase & { $client: postgres.Sql };
export type Transaction = Parameters<Parameters<Database["transaction"]>[0]>[0];
export type Queryable = Database | Transaction;

/** A URL, or the folder of the private instance's socket. */
export type DatabaseAddress = string | { socketDirectory: string };

/** Drizzle sends each statement unprepared, which costs a second round trip and a new plan every time. */
function preparing<Sql extends postgres.Sql | postgres.TransactionSql>(client: Sql): Sql {
  const { unsafe } = client;
  // Long lists of parameters come in every length, and each would stay on the connection for good.
  const prepared = (query: string, parameters: never[] = []) =>
    unsafe(query, parameters, { prepare: parameters.length <= MAX_PREPARED_PARAMETERS });
  if (!("begin" in client)) return Object.assign(client, { unsafe: prepared });
  const begin: <Result>(work: (tx: postgres.TransactionSql) => Result) => unknown = client.begin;
  return Object.assign(client, {
    unsafe: prepared,
    begin: (work: (tx: postgres.TransactionSql) => unknown) => begin((tx) => work(preparing(tx))),
  });
}

export function connectDatabase(address: DatabaseAddress, poolSize = POOL_SIZE): Database {
  const options: postgres.Options<Record<string, never>> = {
    max: poolSize,
    onnotice: () => {},
    connect_timeout: 5,
    // A frozen worker must not keep a thread's row locked.
    connection: { idle_in_transaction_session_timeout: 10_000 },
  };
  const client =
    typeof address === "string"
      ? postgres(address, options)
      : postgres({
          ...options,
          host: address.socketDirectory,
          port: 5432,
          user: "rouse",
          database: "postgres",
          ssl: false,
        });
  return drizzle({ client: preparing(client), casing: "snake_case" });
}

export async function migrateDatabase(address: DatabaseAddress): Promise<void> {
  // One connection, so that the lock and the migrations share a session.
  const db = connectDatabase(address, 1);
  try {
    await db.$client`select pg_advisory_lock(${MIGRATION_LOCK})`;
    await migrate(db, { migrationsFolder: MIGRATIONS });
  } finally {
    await db.$client.end();
  }
}

/** Several reads that all see the same moment. */
export function atOneMoment<Result>(db: Database, read: (tx: Transaction) => Promise<Result>): Promise<Result> {
  return db.transaction(read, { isolationLevel: "repeatable read", accessMode: "read only" });
}

/** For a transaction that holds a row while something slow happens elsewhere. */
export async function allowLongWait(tx: Transaction): Promise<void> {
  await tx.execute(sql`set local idle_in_transaction_session_timeout = '10min'`);
}

/** The row of a statement that always returns one. */
export function only<Row>([row]: Row[]): Row {
  if (row === undefined) throw new Error("The statement returned no row");
  return row;
}

// SQLSTATE classes (connection, transaction rollback, resources, shutdown, I/O), and the client's own codes.
const PASSING_FAILURE = /^(08|25P03|40|53|57P|58|CONNECT|ECONN|EPIPE|ETIMEDOUT)/;

/** Whether the database was unable to serve, as opposed to refusing what was asked. */
export function isDatabaseFailure(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const isMissingSocket = "syscall" in error && error.syscall === "connect";
  return (
    isMissingSocket || ("code" in error && PASSING_FAILURE.test(String(error.code))) || isDatabaseFailure(error.cause)
  );
}
