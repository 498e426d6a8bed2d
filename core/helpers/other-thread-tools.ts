import { and, eq, isNotNull, sql } from "drizzle-orm";
import { z } from "zod";
import { markAsData } from "../agent/mark-as-data.ts";
import { textOf, toolCallsOf } from "../agent/models.ts";
import { defineTool, type Tool, type ToolContext, type ToolOutput } from "../agent/tool.ts";
import { cutMiddle } from "../cut-middle.ts";
import { Refusal } from "../errors.ts";
import { resolvePath, writeMachineFile } from "../machines/files.ts";
import { inChange } from "../store/change.ts";
import { only } from "../store/database.ts";
import { findPersonOf } from "../threads/active-user.ts";
import { describeThreads } from "../threads/describe-threads.ts";
import type { Entry } from "../threads/entry.ts";
import { requireThread, selectVisibleThreads } from "../threads/find-thread.ts";
import { entryMatches } from "../threads/search.ts";
import { messages, type Thread, threads } from "../threads/tables.ts";
import { readEntries } from "../threads/transcript.ts";
import { holdsOthersMessages } from "../wakes/holding.ts";
import { reportsTo, sendToThread } from "./send-to-thread.ts";

const PAGE_ENTRIES = 300;
const SHOWN_TOOL_CHARACTERS = 400;
const MAX_SAVED_ENTRIES = 20_000;

const code = z.string().trim().describe("Such as WEB-1234");
const isOffered: Tool["isOffered"] = ({ thread }) => thread.trust === "ordinary";

function toLines(entry: Entry, toolCharacters: number): string[] {
  const line = (who: string, said: string) => (said ? [`#${entry.seq} ${who}: ${said}`] : []);
  switch (entry.type) {
    case "message":
      return line(entry.author || entry.source, entry.text);
    case "assistant":
      return [
        ...line("agent", textOf(entry.message.content)),
        ...toolCallsOf(entry.message).flatMap((call) =>
          line(call.name, cutMiddle(JSON.stringify(call.arguments), toolCharacters)),
        ),
      ];
    case "tool_result":
      return line("result", cutMiddle(textOf(entry.content), toolCharacters));
    case "continued_from":
      return line("rouse", `Goes on from #${entry.upTo} of ${entry.code}.`);
    case "turn_ended":
      return entry.outcome === "finished" ? [] : line("rouse", `The turn ${entry.outcome}. ${entry.text}`);
    default:
      return [];
  }
}

function page(entries: Entry[], maxCharacters: number): string {
  let shown = "";
  for (const [index, entry] of entries.entries()) {
    const lines = toLines(entry, SHOWN_TOOL_CHARACTERS)
      .map((line) => `${cutMiddle(line, maxCharacters / 2)}\n`)
      .join("");
    if (index === PAGE_ENTRIES || (shown && shown.length + lines.length > maxCharacters))
      return `${shown}[There is more. Go on with after: ${entry.seq - 1}.]`;
    shown += lines;
  }
  return shown || "Nothing.";
}

const readInput = z.object({
  code,
  after: z.int32().min(0).default(0).describe("Start after this entry"),
  search: z.string().max(500).optional().describe("Show only the messages with these words"),
  saveTo: z.string().optional().describe("Write the whole conversation to this file on your machine"),
});

async function read(
  { code, after, search, saveTo }: z.infer<typeof readInput>,
  context: ToolContext,
): Promise<ToolOutput> {
  const { db } = context.hub;
  const person = await findPersonOf(context.hub.db, context.thread);
  const other = await requireThread(db, person, code);
  const helpers = await selectVisibleThreads(db, person, eq(threads.parentId, other.id)).limit(100);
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
      content: markAsData(other.code, null, `${facts}\n\n${page(entries, context.maxCharacters - facts.length)}`),
    };
  const path = resolvePath("/workspace", saveTo);
  const lines = entries.flatMap((entry) => toLines(entry, Number.POSITIVE_INFINITY));
  await writeMachineFile((await context.machine()).openShell, path, Buffer.from(`${facts}\n\n${lines.join("\n\n")}\n`));
  return { content: `Saved ${other.code} up to entry ${entries.at(-1)?.seq ?? after} of ${other.lastSeq} to ${path}.` };
}

const readThread = defineTool({
  name: "read_thread",
  description: "Reads another thread: its owner, status, pull requests, helpers and history. This does not wake it.",
  input: readInput,
  isOffered,
  run: read,
  recover: read,
});

async function wasNamedByPerson({ hub, thread }: ToolContext, other: Thread): Promise<boolean> {
  const namesIt = sql`${messages.text} ~* ${`\\m${other.code}\\M`}`;
  return (
    (await hub.db.$count(
      messages,
      and(eq(messages.threadId, thread.id), isNotNull(messages.userId), eq(messages.state, "read"), namesIt),
    )) > 0
  );
}

async function message({ code, text }: { code: string; text: string }, context: ToolContext): Promise<ToolOutput> {
  const { hub, thread } = context;
  const person = await findPersonOf(context.hub.db, context.thread);
  const other = await requireThread(hub.db, person, code);
  const isLinked = reportsTo(thread, other) || reportsTo(other, thread);
  if (other.id === thread.id) throw new Refusal("BAD_REQUEST", "That is your own thread.");
  if (!isLinked && !(await wasNamedByPerson(context, other))) {
    throw new Refusal(
      "FORBIDDEN",
      `No person has asked you to write to ${other.code}: its code must be in one of their messages.`,
    );
  }
  if (other.archived) throw new Refusal("FORBIDDEN", `${other.code} is archived. A person must unarchive it first.`);
  if (!isLinked && person.id !== other.ownerId && (await holdsOthersMessages(hub.db, other))) {
    throw new Refusal("FORBIDDEN", `${other.code} takes messages only with its owner's leave.`);
  }
  const { decision, reason } = await inChange(hub, (change) =>
    sendToThread(change, thread, other, context.callId, context.masker.mask(text)),
  );
  return {
    content:
      decision === "context"
        ? `Left for ${other.code} to read later. ${reason}.`
        : `Sent to ${other.code}.${reportsTo(thread, other) ? "" : " Its answer will wake you."}`,
  };
}

const messageThread = defineTool({
  name: "message_thread",
  description:
    "Writes to another thread's agent: your parent, one of your helpers, or a thread that a person named to you.",
  input: z.object({ code, text: z.string().min(1).max(100_000) }),
  isOffered,
  run: message,
  // The message's key is the call's id.
  recover: message,
});

export const otherThreadTools: Tool[] = [readThread, messageThread];
