import { eq } from "drizzle-orm";
import { z } from "zod";
import { markAsData } from "../agent/mark-as-data.ts";
import { defineTool, type ToolContext, type ToolOutput } from "../agent/tool.ts";
import { toolPath } from "../agent/tools/paths.ts";
import { Refusal } from "../errors.ts";
import { writeMachineFile } from "../machines/files.ts";
import { only } from "../store/database.ts";
import { findAskers } from "../threads/askers.ts";
import { describeThreads } from "../threads/describe-threads.ts";
import { requireThread, selectVisibleThreads } from "../threads/find-thread.ts";
import { entryMatches } from "../threads/search.ts";
import { type Thread, threads } from "../threads/tables.ts";
import { readEntries } from "../threads/transcript.ts";
import { asDocument, asPage, PAGE_ENTRIES } from "./entries-as-text.ts";
import { wasNamedByPerson } from "./named-by-person.ts";

const MAX_SAVED_ENTRIES = 20_000;

export const threadCode = z.string().trim().max(100).describe("Such as WEB-1234");

const readInput = z.object({
  code: threadCode,
  after: z.int32().min(0).default(0).describe("Start after this entry"),
  search: z.string().max(500).optional().describe("Show only the messages with these words"),
  saveTo: z.string().optional().describe("Write the whole conversation to this file on your machine"),
});

/** Whether reading `other` would show it to nobody new. A helper began with its parent's audience. */
function staysPrivate(reader: Thread, other: Thread): boolean {
  const { participants } = other;
  const isFamily = other.parentId === reader.id || reader.parentId === other.id;
  if (!participants || !reader.participants) return !participants;
  return isFamily || reader.participants.every((id) => participants.includes(id));
}

async function read(
  { code, after, search, saveTo }: z.infer<typeof readInput>,
  context: ToolContext,
): Promise<ToolOutput> {
  const { db } = context.hub;
  const askers = await findAskers(db, context.thread);
  const other = await requireThread(db, askers, code);
  if (!staysPrivate(context.thread, other) && !(await wasNamedByPerson(db, context.thread, other))) {
    const advice = "Someone who takes part in it must write its code here first.";
    throw new Refusal("FORBIDDEN", `${other.code} is private, and more people can see this thread. ${advice}`);
  }
  const helpers = await selectVisibleThreads(db, askers, eq(threads.parentId, other.id)).limit(100);
  const described = await describeThreads(db, [other, ...helpers]);
  const { title, owner, status, archived, waitingOn, pullRequests } = only(described);
  const facts = [
    `${other.code}: ${title}\nOwner: ${owner.name}. Status: ${status}${archived ? ", archived" : ""}.`,
    ...waitingOn.map(({ label }) => label),
    ...pullRequests.map(({ repository, number, url }) => `Pull request ${repository}#${number}: ${url}`),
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
  isOffered: ({ thread }) => thread.trust === "ordinary",
  run: read,
  recover: read,
});
