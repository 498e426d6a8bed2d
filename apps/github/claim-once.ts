import type { Change } from "../../core/store/change.ts";
import { remarks } from "./tables.ts";

/** True the first time that it is called with a key. The key is kept among the remarks, and forgotten with them. */
export async function claimOnce({ hub, tx }: Change, key: string): Promise<boolean> {
  const { count } = await tx
    .insert(remarks)
    .values({ key, sealedBody: hub.cipher.encrypt(""), isDelivered: false, at: hub.clock.now() })
    .onConflictDoNothing();
  return count > 0;
}
