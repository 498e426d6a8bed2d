import { randomUUID } from "node:crypto";
import { eq } from "drizzle-orm";
import type { Hub } from "../hub.ts";
import { recordEntry } from "../threads/record-entry.ts";
import { threads } from "../threads/tables.ts";
import { wake } from "../wakes/wake.ts";
import type { Overuse } from "./disk-verdict.ts";

const CAUSES = { host: "was filling its host's disk", allowance: "used more disk than its size allows" };

async function tellThreads(hub: Hub, { id, cause }: Overuse, deleted: string): Promise<void> {
  const deletion = deleted.trim() ? ` and its largest new files deleted, starting with:\n${deleted.trim()}` : ".";
  const text = `The machine ${CAUSES[cause]}, so its processes were ended${deletion}`;
  hub.log.warn({ machineId: id }, `A machine ${CAUSES[cause]}, and was stopped`);
  for (const { id: threadId } of await hub.db.select().from(threads).where(eq(threads.machineId, id))) {
    await recordEntry(hub, threadId, { type: "warning", text });
    const reaction = { mode: "context", reason: "The machine ran out of disk" } as const;
    await wake(hub, { type: "news", key: randomUUID(), target: { threadId }, source: "machine", text, reaction });
  }
}

/** Tells a stopped machine's threads what was deleted. Nobody waits for it, since the database may be short of disk too. */
export function reportOveruse(hub: Hub, overuse: Overuse, deleted: string): void {
  tellThreads(hub, overuse, deleted).catch((err) => hub.log.warn({ err }, "A thread was not told of its full disk"));
}
