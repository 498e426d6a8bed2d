import { eq } from "drizzle-orm";
import { z } from "zod";
import { markAsData } from "../agent/mark-as-data.ts";
import { defineTool, isOrdinary, type ToolContext, type ToolOutput } from "../agent/tool.ts";
import { toolPath } from "../agent/tools/paths.ts";
import { Refusal } from "../errors.ts";
import { writeMachineFile } from "../machines/files.ts";
import { fullLabel } from "../pull-requests/names.ts";
import type { Queryable } from "../store/database.ts";
import { only } from "../store/database.ts";
import { findAskers } from "../threads/askers.ts";
import { findAudience } from "../threads/audience.ts";
import { describeThreads } from "../threads/describe-threads.ts";
import { selectVisibleThreads } from "../threads/find-thread.ts";
import { entryMatches } from "../threads/search.ts";
import { type Thread, threads } from "../threads/tables.ts";
import { readEntries } from "../threads/transcript.ts";
import { asDocument, asPage, PAGE_ENTRIES } from "./entries-as-text.ts";
import { wasNamedByPerson } from "./named-by-person.ts";
import { areLinked, requireOtherThread } from "./reports-to.ts";

const MAX_SAVED_ENTRIES = 20_000;

export const threadCode = z.string().trim().max(100).describe("Such as WEB-1234");

const readInput = z.object({
  code: threadCode,
  after: z.int32().min(0).default(0).describe("Start after this entry"),
  search: z.string().max(500).optional().describe("Show only the messages with these words"),
  saveTo: z.string().optional().describe("Write the whole conversation to this file on your machine"),
});

/** Whether reading `other` would show it to nobody new. */
async function staysPrivate(db: Queryable, reader: Thread, other: Thread): Promise<boolean> {
  if (!other.participants || areLinked(reader, other)) return true;
  const [readers, allowed] = await Promise.all([findAudience(db, reader), findAudience(db, other)]);
  if (!readers || !allowed) return false;
  // A fork or a side chat began with the original's conversation.
  if (reader.parentId === other.id) return true;
  return (
    readers.userIds.every((id) => allowed.userIds.includes(id)) &&
    readers.channels.every((channel) => allowed.channels.includes(channel))
  );
}

async function read(
  { code, after, search, saveTo }: z.infer<typeof readInput>,
  context: ToolContext,
): Promise<ToolOutput> {
  const { db } = context.hub;
  const askers = await findAskers(db, context.thread);
  const other = await requireOtherThread(db, context.thread, askers, code);
  if (!(await staysPrivate(db, context.thread, other)) && !(await wasNamedByPerson(db, context.thread, other))) {
    const advice = "Someone who takes part in it must write its code here first.";
    throw new Refusal("FORBIDDEN", `${other.code} is private, and more people can see this thread. ${advice}`);
  }
  const helpers = await selectVisibleThreads(db, askers, eq(threads.parentId, other.id)).limit(100);
  const described = await describeThreads(db, [other, ...helpers]);
  const { title, owner, status, archived, waitingOn, pullRequests } = only(described);
  const facts = [
    `${other.code}: ${title}\nOwner: ${owner.name}. Status: ${status}${archived ? ", archived" : ""}.`,
    ...waitingOn.map(({ label }) => label),
    ...pullRequests.map((pull) => `Pull request ${fullLabel(pull)}: ${pull.url}`),
    ...described.slice(1).map((helper) => `Its ${helper.kind} ${helper.code} (${helper.status}): ${helper.title}`),
  ].join("\n");

  const entries = await readEntries(db, other.id, after, {
    limit: saveTo ? MAX_SAVED_ENTRIES : PAGE_ENTRIES + 1,
    matching: search ? entryMatches(search) : undefined,
  });
  if (!saveTo)
    return {
      content: markAsData(other.code, null, `${facts}\n\n${asPage(entries, context.maxCharacters - facts.length)}`),
    };
  const path = toolPath(context, { path: saveTo });
  await writeMachineFile(
    (await context.machine()).openShell,
    path,
    Buffer.from(`${facts}\n\n${asDocument(entries)}\n`),
  );
  return { content: `Saved ${other.code} up to entry ${entries.at(-1)?.seq ?? after} of ${other.lastSeq} to ${path}.` };
}

export const readThread = defineTool({
  name: "read_thread",
  description: "Reads another thread: its owner, status, pull requests, helpers and history. This does not wake it.",
  input: readInput,
  isOffered: isOrdinary,
  run: read,
  isRepeatable: true,
});
