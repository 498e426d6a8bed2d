import { lt } from "drizzle-orm";
import type { Hub } from "../../core/hub.ts";
import { authSessions } from "./tables.ts";

/** The library deletes one only if its browser comes back. It keeps the system's time, not the hub's. */
export async function deleteExpiredSessions(hub: Hub): Promise<void> {
  await hub.db.delete(authSessions).where(lt(authSessions.expiresAt, new Date()));
}
