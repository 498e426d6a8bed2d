import { sql } from "drizzle-orm";
import type { Change } from "../store/change.ts";
import { type EntryBody, usagesIn } from "../threads/entry.ts";
import type { Thread } from "../threads/tables.ts";
import { spending, usage } from "./tables.ts";

export const dayOf = (date: Date): string => date.toISOString().slice(0, 10);
export const monthOf = (date: Date): string => `${date.toISOString().slice(0, 7)}-01`;

/** Books the model calls among a thread's new entries. */
export async function recordUsage({ hub, tx }: Change, thread: Thread, bodies: EntryBody[]): Promise<void> {
  const calls = usagesIn(bodies);
  if (calls.length === 0) return;
  const { projectId, ownerId } = thread;
  const now = hub.clock.now();
  const [day, month] = [dayOf(now), monthOf(now)];
  const dollars = calls.reduce((sum, call) => sum + call.cost.total, 0);
  const tokens = calls.reduce((sum, call) => sum + call.totalTokens, 0);
  // It adds to a row that no other step holds, or else makes one, so that steps never wait for each other.
  await tx.execute(sql`
    with added as (
      update ${usage} set dollars = dollars + ${dollars}, tokens = tokens + ${tokens}
      where id = (
        select id from ${usage} where day = ${day} and project_id = ${projectId} and user_id = ${ownerId}
        limit 1 for update skip locked
      )
      returning id
    ), begun as (
      insert into ${usage} (day, project_id, user_id, dollars, tokens)
      select ${day}, ${projectId}, ${ownerId}, ${dollars}, ${tokens} where not exists (select from added)
    ), free as (
      select payer, (
        select id from ${spending} where subject = payer and month = ${month} limit 1 for update skip locked
      ) from unnest(array['org', ${projectId}::text, ${ownerId}::text]) payer
    ), spent as (
      update ${spending} set dollars = dollars + ${dollars} where id = any(array(select id from free))
    )
    insert into ${spending} (subject, month, dollars) select payer, ${month}, ${dollars} from free where id is null`);
}
