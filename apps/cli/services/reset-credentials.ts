import { requireStoppedHub } from "../../../core/backup/database-state.ts";
import { listSealedPlaces } from "../../../core/backup/sealed-values.ts";
import type { Environment } from "../../../core/config.ts";
import { type Cipher, createCipher } from "../../../core/secrets/cipher.ts";
import { openOffline, requireKey } from "./open-offline.ts";
import { saveSafetyCopy } from "./storage.ts";

/** The connect page's settings, and what the hub makes or gets again by itself. The rest can be mended in the app. */
const TABLES = ["stored_settings", "auth_keys", "linear_grants", "linear_guidance", "github_remarks", "checkpoints"];

function opens(cipher: Cipher, sealed: string): boolean {
  try {
    cipher.decrypt(sealed);
    return true;
  } catch {
    return false;
  }
}

/** The way on when the secret key is lost. Gives what to tell the operator. */
export async function resetCredentials(env: Environment): Promise<string> {
  await using resources = new AsyncDisposableStack();
  const { config, data, sql } = await openOffline(env, resources);
  // Running processes may have the right key, and be using what this one cannot read.
  await requireStoppedHub(sql, "reset the credentials");
  const key = await requireKey(sql, config, data);

  const cipher = createCipher(key);
  const lost: { table: string; column: string; values: string[] }[] = [];
  for (const { table, column } of (await listSealedPlaces(sql)).filter(({ table }) => TABLES.includes(table))) {
    const rows = await sql`select ${sql(column)} as sealed from ${sql(table)} where ${sql(column)} is not null`;
    const values = rows.map(({ sealed }): string => sealed).filter((sealed) => !opens(cipher, sealed));
    if (values.length > 0) lost.push({ table, column, values });
  }
  if (lost.length === 0) return "The secret key opens all of the hub's credentials. Nothing has been changed.";

  // The copy is for the day that the lost key turns up, so it does not ask for the present one.
  const copy = await saveSafetyCopy(config, data, "reset", { kept: {} });
  for (const { table, column, values } of lost)
    await sql`delete from ${sql(table)} where ${sql(column)} = any(${values})`;
  return `The credentials that the secret key does not open are deleted. The database as it was is in ${copy}
Start the hub, run "rouse sign-in", and go through the connect page again. Then set the variables again.`;
}
