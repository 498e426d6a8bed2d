import { inArray, lt, sql } from "drizzle-orm";
import { DAY_MS, fromNow } from "../../core/clock.ts";
import type { Hub } from "../../core/hub.ts";
import { type Remark, remarkKey, wasEdited } from "../../handlers/github/remarks.ts";
import { remarks } from "./tables.ts";
import type { Venue } from "./venue.ts";

const KEPT_MS = 30 * DAY_MS;
const ROWS_AT_ONCE = 1000;

/** Keeps remarks as they read now. `keepsText` leaves any that are kept already as they were. */
export async function keepRemarks(
  venue: Venue,
  said: Remark[],
  { isDelivered = false, keepsText = false } = {},
): Promise<void> {
  const { hub } = venue.github;
  const at = hub.clock.now();
  const rows = said.map((remark) => ({
    key: remarkKey(venue.name.repository, remark),
    sealedBody: hub.cipher.encrypt(remark.body),
    isDelivered,
    at,
  }));
  const set = {
    at,
    isDelivered: sql`${remarks.isDelivered} or excluded.is_delivered`,
    sealedBody: keepsText ? undefined : sql`excluded.sealed_body`,
  };
  for (let start = 0; start < rows.length; start += ROWS_AT_ONCE)
    await hub.db
      .insert(remarks)
      .values(rows.slice(start, start + ROWS_AT_ONCE))
      .onConflictDoUpdate({ target: remarks.key, set });
}

export async function findKept(hub: Hub, repository: string, said: Remark[]) {
  const keys = said.map((remark) => remarkKey(repository, remark));
  const rows = await hub.db.select().from(remarks).where(inArray(remarks.key, keys));
  const byKey = new Map(rows.map((row) => [row.key, row]));
  return (remark: Remark) => byKey.get(remarkKey(repository, remark));
}

/** Outsiders' remarks as they read when a person last asked, so that nobody can change what a maintainer vouched for. */
export async function asTheyWere(hub: Hub, repository: string, said: Remark[], askedAt: Date): Promise<Remark[]> {
  const kept = await findKept(hub, repository, said);
  return said.map((remark) => {
    const isChanged = wasEdited(remark) && Number(remark.updatedAt) > askedAt.getTime();
    const copy = kept(remark);
    if (copy) return { ...remark, body: hub.cipher.decrypt(copy.sealedBody) };
    return isChanged ? { ...remark, body: "[Left out: it was edited after you were asked.]" } : remark;
  });
}

export async function forgetOldRemarks(hub: Hub): Promise<void> {
  await hub.db.delete(remarks).where(lt(remarks.at, fromNow(hub.clock, -KEPT_MS)));
}
