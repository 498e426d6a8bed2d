import type { Hub } from "../hub.ts";
import type { Change } from "../store/change.ts";
import { only } from "../store/database.ts";
import { threadMasker } from "../variables/thread-masker.ts";
import { type Thread, threads } from "./tables.ts";

const TITLE_LENGTH = 80;

export type NewThread = Pick<
  typeof threads.$inferInsert,
  | "projectId"
  | "ownerId"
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

/**
 * Taken outside the caller's transaction, or a project's new threads would stand in line, each with a connection of the
 * pool. One that is rolled back leaves a gap.
 */
async function takeCode(hub: Hub, projectId: string): Promise<string> {
  const rows = await hub.numberingDb.$client<{ code: string }[]>`
    insert into thread_numbers (project_id, latest) values (${projectId}, 1)
    on conflict (project_id) do update set latest = thread_numbers.latest + 1
    returning (select key from projects where id = project_id) || '-' || latest as code`;
  return only(rows).code;
}

export async function createThread({ hub, tx }: Change, thread: NewThread): Promise<Thread> {
  const [code, masker] = await Promise.all([takeCode(hub, thread.projectId), threadMasker(hub, tx, thread)]);
  const now = hub.clock.now();
  const values = {
    ...thread,
    code,
    // Masked before it is cut, since half a secret is not recognized.
    title: toTitle(masker.mask(thread.title)),
    createdAt: now,
    lastPersonAt: now,
    activeAt: now,
  };
  return only(await tx.insert(threads).values(values).returning());
}
