import { hash } from "node:crypto";
import { eq } from "drizzle-orm";
import type { Change } from "../../core/store/change.ts";
import { wakeWithin } from "../../core/wakes/wake.ts";
import { describeGuidance } from "../../handlers/linear/describe-issue.ts";
import type { SessionEvent } from "../../handlers/linear/payloads.ts";
import { linearGuidance } from "./tables.ts";

/** Encrypted, since it may hold a secret of any project that the team works on. */
export async function keepGuidance({ hub, tx }: Change, teamId: string, { guidance }: SessionEvent): Promise<void> {
  const row = { teamId, sealedText: hub.cipher.encrypt(describeGuidance(guidance ?? [])) };
  await tx.insert(linearGuidance).values(row).onConflictDoUpdate({ target: linearGuidance.teamId, set: row });
}

export async function addGuidance(change: Change, threadId: string, teamId: string): Promise<void> {
  const [guidance] = await change.tx.select().from(linearGuidance).where(eq(linearGuidance.teamId, teamId));
  const text = guidance?.sealedText && change.hub.cipher.decrypt(guidance.sealedText);
  if (!text) return;
  await wakeWithin(change, {
    type: "news",
    key: `linear:guidance:${hash("sha256", text)}`,
    target: { threadId },
    source: "linear",
    text,
    isInstruction: true,
    reaction: { mode: "context", reason: "The team's guidance" },
  });
}
