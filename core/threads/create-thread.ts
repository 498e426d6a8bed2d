import { eq, sql } from "drizzle-orm";
import { projects } from "../projects/tables.ts";
import type { Change } from "../store/change.ts";
import { only } from "../store/database.ts";
import { threadMasker } from "../variables/thread-masker.ts";
import { type Thread, threads } from "./tables.ts";

const TITLE_LENGTH = 80;

export type NewThread = Pick<
  typeof threads.$inferInsert,
  | "projectId"
  | "ownerId"
  | "askerId"
  | "title"
  | "kind"
  | "model"
  | "trust"
  | "home"
  | "parentId"
  | "payers"
  | "participants"
  | "machineId"
  | "machineSize"
  | "computerId"
  | "checkout"
  | "awaitsImage"
  | "lastSeq"
>;

export const UNTITLED = "Untitled";

export function toTitle(text: string): string {
  const line = [
    ...(text
      .match(/\S.{0,400}/u)?.[0]
      .replace(/\s+/g, " ")
      .trim() ?? UNTITLED),
  ];
  return line.length > TITLE_LENGTH ? `${line.slice(0, TITLE_LENGTH - 1).join("")}…` : line.join("");
}

export async function createThread({ hub, tx }: Change, thread: NewThread): Promise<Thread> {
  const { key, lastThreadNumber } = only(
    await tx
      .update(projects)
      .set({ lastThreadNumber: sql`${projects.lastThreadNumber} + 1` })
      .where(eq(projects.id, thread.projectId))
      .returning(),
  );
  // Before it is cut, since half a secret is not recognized.
  const title = (await threadMasker(hub, tx, thread)).mask(thread.title);
  const now = hub.clock.now();
  const values = {
    ...thread,
    code: `${key}-${lastThreadNumber}`,
    title: toTitle(title),
    createdAt: now,
    lastPersonAt: now,
    activeAt: now,
  };
  return only(await tx.insert(threads).values(values).returning());
}
