import { eq } from "drizzle-orm";
import { OUTCOME_UNKNOWN, type ToolContext, type ToolOutput } from "../agent/tool.ts";
import { fromNow, SECOND_MS } from "../clock.ts";
import { SILENCE_MS } from "../computers/frames.ts";
import { Refusal } from "../errors.ts";
import { storableText } from "../secrets/storable.ts";
import { hasMessage } from "../threads/has-message.ts";
import { leaseMs, underLease } from "../threads/lease.ts";
import { beginWait, endWait } from "../threads/waits.ts";
import { type CommandSite, findCommandSite } from "./command-site.ts";
import { backgroundCommands } from "./tables.ts";

export const BACKGROUND_QUEUE = "background-commands";
const MAX_COMMANDS = 10;

export interface BackgroundRequest {
  command: string;
  directory: string;
  timeoutSeconds: number;
  wake: boolean;
}

function started({ outputPath }: CommandSite, wakes: boolean): ToolOutput {
  const next = wakes
    ? "Its end will wake you, so end your turn if there is nothing else to do."
    : "Its end will not wake you.";
  return { content: `Running in the background, with its output in ${outputPath}. ${next}` };
}

export async function startInBackground(
  context: ToolContext,
  { command, directory, timeoutSeconds, wake }: BackgroundRequest,
): Promise<ToolOutput> {
  const { hub, thread, callId: id } = context;
  // The machine is ready first, since setting it up may take longer than the promise below.
  const [site] = await Promise.all([findCommandSite(hub, thread, id), context.machine()]);
  const shown = storableText(context.masker, command).slice(0, 500);
  const timeoutMs = timeoutSeconds * SECOND_MS;
  await underLease(hub, thread, async ({ tx }, locked) => {
    if (locked.isStopping) throw new Refusal("CONFLICT", "Not run: the thread is being stopped.");
    if ((await tx.$count(backgroundCommands, eq(backgroundCommands.threadId, thread.id))) >= MAX_COMMANDS) {
      throw new Refusal("CONFLICT", `A thread may have ${MAX_COMMANDS} background commands at most.`);
    }
    // No follower may ask about it before it has started, since asking uses the id up.
    const startMs = leaseMs(hub) + (thread.computerId ? SILENCE_MS : 0);
    const times = { deadline: fromNow(hub.clock, timeoutMs), followedUntil: fromNow(hub.clock, startMs) };
    await tx.insert(backgroundCommands).values({ id, threadId: thread.id, command: shown, wakes: wake, ...times });
    if (wake)
      await beginWait(tx, thread.id, {
        kind: "command",
        key: id,
        label: `Waiting on a command: ${shown.slice(0, 100)}`,
      });
  });

  const letFollow = async (isStopped?: true) => {
    const followedUntil = hub.clock.now();
    await hub.db.update(backgroundCommands).set({ followedUntil, isStopped }).where(eq(backgroundCommands.id, id));
    hub.doorbell.ring(BACKGROUND_QUEUE, id);
  };
  await site.start(context, { script: command, directory, timeoutMs }).catch(async (error) => {
    context.handedOver.throwIfAborted();
    // The agent is told that it failed, so if it did start after all, it is ended.
    await endWait(hub.db, thread.id, "command", id);
    await letFollow(true);
    throw error;
  });
  await letFollow();
  return started(site, wake);
}

export async function recoverBackground({ hub, thread, callId: id }: ToolContext): Promise<ToolOutput> {
  const [row] = await hub.db.select().from(backgroundCommands).where(eq(backgroundCommands.id, id));
  if (row) return started(await findCommandSite(hub, thread, id), row.wakes);
  return (await hasMessage(hub.db, thread.id, `command:${id}`))
    ? { content: "It ran in the background, and has ended. Its report follows." }
    : OUTCOME_UNKNOWN;
}
