import { z } from "zod";
import { defineTool, isOrdinary, type Tool, type ToolContext, type ToolOutput } from "../agent/tool.ts";
import { Refusal } from "../errors.ts";
import { inChange } from "../store/change.ts";
import { findAskers } from "../threads/askers.ts";
import { holdsOthersMessages } from "../wakes/holding.ts";
import { wasNamedByPerson } from "./named-by-person.ts";
import { readThread, threadCode } from "./read-thread.ts";
import { areLinked, reportsTo, requireOtherThread } from "./reports-to.ts";
import { sendToThread } from "./send-to-thread.ts";

async function message({ code, text }: { code: string; text: string }, context: ToolContext): Promise<ToolOutput> {
  const { hub, thread } = context;
  const askers = await findAskers(hub.db, thread);
  const other = await requireOtherThread(hub.db, thread, askers, code);
  const isLinked = areLinked(thread, other);
  if (other.id === thread.id) throw new Refusal("BAD_REQUEST", "That is your own thread.");
  if (!isLinked && !(await wasNamedByPerson(hub.db, thread, other))) {
    throw new Refusal(
      "FORBIDDEN",
      `No person has asked you to write to ${other.code}: its code must be in one of their messages.`,
    );
  }
  if (other.archived) throw new Refusal("FORBIDDEN", `${other.code} is archived. A person must unarchive it first.`);
  if (!isLinked && askers.some(({ id }) => id !== other.ownerId) && (await holdsOthersMessages(hub.db, other))) {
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
  input: z.object({ code: threadCode, text: z.string().min(1).max(100_000) }),
  isOffered: isOrdinary,
  run: message,
  // The message's key is the call's id.
  isRepeatable: true,
});

export const otherThreadTools: Tool[] = [readThread, messageThread];
