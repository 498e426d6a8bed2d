import { inArray } from "drizzle-orm";
import type { Environment } from "../config.ts";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { environmentSecrets } from "../secrets/environment-secrets.ts";
import { storedSettings } from "./tables.ts";

type Store = Pick<Hub, "db" | "cipher" | "masker" | "clock">;

/** Stops a start. A process that went on without these would turn its share of the platforms' deliveries away. */
function open(cipher: Store["cipher"], sealed: string): string {
  try {
    return cipher.decrypt(sealed);
  } catch {
    throw new Refusal(
      "CONFLICT",
      "The credentials from the connect page were saved with another secret key. Set ROUSE_SECRET_KEY to that key; " +
        'a generated one is in the file "secret-key" in the ROUSE_DATA of the hub that saved them. ' +
        'If it is lost, run "rouse reset-credentials", and connect the platforms again.',
    );
  }
}

/** What the connect pages have saved. From here on the hub masks the secrets among it. */
export async function readStoredSettings({ db, cipher, masker }: Store): Promise<Environment> {
  const rows = await db.select().from(storedSettings);
  const stored = Object.fromEntries(rows.map(({ name, sealed }) => [name, open(cipher, sealed)]));
  for (const secret of environmentSecrets(stored)) masker.add(secret);
  return stored;
}

/** The process's variables, with what the connect pages have saved in place of those that are unset or empty. */
export async function withStoredSettings(hub: Store, env: Environment): Promise<Environment> {
  const set = Object.entries(env).filter(([, value]) => value?.trim());
  return { ...(await readStoredSettings(hub)), ...Object.fromEntries(set) };
}

/** A setting with no value is removed. */
export async function storeSettings({ db, cipher, clock }: Store, settings: Environment): Promise<void> {
  const rows = Object.entries(settings).flatMap(([name, value]) =>
    value ? [{ name, sealed: cipher.encrypt(value), savedAt: clock.now() }] : [],
  );
  await db.transaction(async (tx) => {
    await tx.delete(storedSettings).where(inArray(storedSettings.name, Object.keys(settings)));
    if (rows.length > 0) await tx.insert(storedSettings).values(rows);
  });
}
