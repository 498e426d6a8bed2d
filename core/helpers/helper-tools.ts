import { and, desc, eq } from "drizzle-orm";
import { z } from "zod";
import { defineTool, type Tool, type ToolContext, type ToolOutput } from "../agent/tool.ts";
import { Refusal } from "../errors.ts";
import { storableText } from "../secrets/storable.ts";
import { inChange } from "../store/change.ts";
import { describeThreads } from "../threads/describe-threads.ts";
import { findThreadByCode } from "../threads/get-thread.ts";
import { underLease } from "../threads/lease.ts";
import { stopThread } from "../threads/stop-thread.ts";
import { messages, threads, waits } from "../threads/tables.ts";
import { announceChange, lockThread } from "../threads/update-thread.ts";
import { createHelper } from "./create-helper.ts";
import { threadCode } from "./read-thread.ts";
import { reportsTo } from "./reports-to.ts";
import { sendToThread } from "./send-to-thread.ts";

const MAX_DEPTH = 3;
const MAX_AT_WORK = { subagent: 10, crew: 25 };

const text = z.string().min(1).max(100_000);

const started = (code: string): ToolOutput => ({
  content: `Started ${code}. Its report will wake you, so end your turn if there is nothing else to do.`,
});

function startHelper(
  context: ToolContext,
  kind: "subagent" | "crew",
  given: string,
  machine: "same" | "fresh",
): Promise<ToolOutput> {
  const { hub, thread, callId } = context;
  const brief = storableText(context.masker, given);
  return underLease(hub, thread, async (change, parent) => {
    const { tx } = change;
    if (parent.payers.length >= MAX_DEPTH)
      throw new Refusal("FORBIDDEN", `Helpers go ${MAX_DEPTH} deep at most. Do this part yourself.`);
    if ((await tx.$count(waits, and(eq(waits.threadId, parent.id), eq(waits.kind, kind)))) >= MAX_AT_WORK[kind]) {
      throw new Refusal("CONFLICT", `${MAX_AT_WORK[kind]} helpers are already at work. Wait for one to report.`);
    }
    const helper = await createHelper(change, parent, {
      kind,
      ownerId: parent.ownerId,
      title: brief,
      context: "none",
      machine,
      reportsToParent: true,
    });
    await sendToThread(change, parent, helper, callId, brief);
    announceChange(change, parent.id);
    return started(helper.code);
  });
}

/** After a crash, the call is made again unless it had started its helper. */
const startingOnce = <Input>(tool: Tool<Input>): Tool<Input> => ({
  ...tool,
  async recover(input, context) {
    const { hub, thread, callId } = context;
    const [before] = await hub.db
      .select({ code: threads.code })
      .from(threads)
      .innerJoin(messages, and(eq(messages.threadId, threads.id), eq(messages.key, `thread:${callId}`)))
      .where(eq(threads.parentId, thread.id));
    return before ? started(before.code) : tool.run(input, context);
  },
});

const isCaptain: Tool["isOffered"] = ({ thread }) => thread.kind === "captain";

const startSubagent = startingOnce({
  name: "start_subagent",
  description:
    "Hands a part of your task to another agent, which sees nothing but your prompt, and reports to you when it has finished or is blocked.",
  input: z.object({
    prompt: text,
    machine: z
      .enum(["same", "fresh"])
      .default("same")
      .describe("same: yours, with your uncommitted changes. fresh: a new one, for work that would get in your way"),
  }),
  // A review that ends its turn has failed, so it cannot wait for a report.
  isOffered: ({ thread }) => thread.kind !== "review",
  run: ({ prompt, machine }, context) => startHelper(context, "subagent", prompt, machine),
});

const startCrewThread = startingOnce({
  name: "start_crew_thread",
  description:
    "Starts a thread of your crew on a new machine. It sees nothing but your brief, sees its own pull requests through, and reports to you.",
  input: z.object({ brief: text }),
  isOffered: isCaptain,
  run: ({ brief }, context) => startHelper(context, "crew", brief, "fresh"),
});

const listCrew = defineTool({
  name: "list_crew",
  description: "Lists your crew, with each thread's status and pull requests.",
  input: z.object({}),
  isOffered: isCaptain,
  isRepeatable: true,
  async run(_input, { hub, thread }) {
    const isCrew = and(eq(threads.parentId, thread.id), eq(threads.kind, "crew"));
    const crew = await describeThreads(
      hub.db,
      await hub.db.select().from(threads).where(isCrew).orderBy(desc(threads.position)).limit(200),
    );
    const lines = crew.map(({ code, status, title, waitingOn, pullRequests }) =>
      [
        `${code} (${status}): ${title}`,
        ...waitingOn.map(({ label }) => label),
        ...pullRequests.map(({ url }) => url),
      ].join("; "),
    );
    return { content: lines.join("\n") || "You have no crew yet." };
  },
});

const stopHelper = defineTool({
  name: "stop_thread",
  description: "Stops one of your own subagents or crew threads.",
  input: z.object({ code: threadCode }),
  async run({ code }, { hub, thread }) {
    const helper = await findThreadByCode(hub.db, code);
    if (!helper || !reportsTo(helper, thread)) throw new Refusal("FORBIDDEN", `${code} does not report to you.`);
    await inChange(hub, async (change) => stopThread(change, await lockThread(change.tx, helper.id)));
    return { content: `Stopped ${helper.code}. Any helpers of its own carry on, and their reports wake it.` };
  },
});

export const helperTools: Tool[] = [startSubagent, startCrewThread, listCrew, stopHelper];
