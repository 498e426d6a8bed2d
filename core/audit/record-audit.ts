import type { User } from "../access/tables.ts";
import type { Hub } from "../hub.ts";
import { storable } from "../secrets/storable.ts";
import type { Queryable } from "../store/database.ts";
import { auditLog } from "./tables.ts";

/** Operations are recorded without being asked. This is for what a person brings about in some other way. */
export async function recordAudit(
  { hub, tx = hub.db }: { hub: Hub; tx?: Queryable },
  actor: Pick<User, "id" | "name">,
  action: string,
  details: Record<string, unknown> = {},
): Promise<void> {
  await tx.insert(auditLog).values({
    actorId: actor.id,
    actorName: actor.name,
    action,
    details: storable(hub.masker, details),
    at: hub.clock.now(),
  });
}
