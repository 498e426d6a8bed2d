import { inArray, lt, sql } from "drizzle-orm";
import { DAY_MS, fromNow } from "../../core/clock.ts";
import type { Hub } from "../../core/hub.ts";
import { storableText } from "../../core/secrets/storable.ts";
import type { Change } from "../../core/store/change.ts";
import { type Remark, remarkKey, wasEdited } from "../../handlers/github/remarks.ts";
import { remarks } from "./tables.ts";

const KEPT_MS = 30 * DAY_MS;
const ROWS_AT_ONCE = 1000;

/** Keeps remarks as they read now. `keepsText` leaves any that are kept already as they were. */
export async function keepRemarks(
  hub: Hub,
  repository: string,
  said: Remark[],
  { isDelivered = false, keepsText = false } = {},
): Promise<void> {
  const at = hub.clock.now();
  const rows = said.map((remark) => ({
    key: remarkKey(repository, remark),
    body: storableText(hub.masker, remark.body),
    isDelivered,
    at,
  }));
  const set = {
    at,
    isDelivered: sql`${remarks.isDelivered} or excluded.is_delivered`,
    body: keepsText ? undefined : sql`excluded.body`,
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
    return {
      ...remark,
      body: kept(remark)?.body ?? (isChanged ? "[Left out: it was edited after you were asked.]" : remark.body),
    };
  });
}

export async function forgetOldRemarks(hub: Hub): Promise<void> {
  await hub.db.delete(remarks).where(lt(remarks.at, fromNow(hub.clock, -KEPT_MS)));
}

/** True the first time that it is called with a key. */
export async function claimOnce({ hub, tx }: Change, key: string): Promise<boolean> {
  const { count } = await tx
    .insert(remarks)
    .values({ key, body: "", isDelivered: false, at: hub.clock.now() })
    .onConflictDoNothing();
  return count > 0;
}
