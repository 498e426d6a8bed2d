import { eq } from "drizzle-orm";
import { OUTCOME_UNKNOWN, type ToolContext, type ToolOutput } from "../agent/tool.ts";
import { fromNow, SECOND_MS } from "../clock.ts";
import { Refusal } from "../errors.ts";
import { recordPath } from "../machines/commands.ts";
import { runScript } from "../machines/shell.ts";
import { storableText } from "../secrets/storable.ts";
import { leaseMs, underLease } from "../threads/lease.ts";
import { beginWait } from "../threads/waits.ts";
import { backgroundCommands } from "./tables.ts";

export const BACKGROUND_QUEUE = "background-commands";
const MAX_COMMANDS = 10;

export interface BackgroundRequest {
  command: string;
  directory: string;
  timeoutSeconds: number;
  wake: boolean;
}

function started({ callId }: ToolContext, wakes: boolean): ToolOutput {
  const next = wakes
    ? "Its end will wake you, so end your turn if there is nothing else to do."
    : "Its end will not wake you.";
  return { content: `Running in the background, with its output in ${recordPath(callId)}.out. ${next}` };
}

export async function startInBackground(
  context: ToolContext,
  { command, directory, timeoutSeconds, wake }: BackgroundRequest,
): Promise<ToolOutput> {
  const { hub, thread, callId: id } = context;
  const machine = await context.machine();
  const shown = storableText(context.masker, command).slice(0, 500);
  const timeoutMs = timeoutSeconds * SECOND_MS;
  await underLease(hub, thread, async ({ tx }, locked) => {
    if (locked.isStopping) throw new Refusal("CONFLICT", "Not run: the thread is being stopped.");
    if ((await tx.$count(backgroundCommands, eq(backgroundCommands.threadId, thread.id))) >= MAX_COMMANDS) {
      throw new Refusal("CONFLICT", `A thread may have ${MAX_COMMANDS} background commands at most.`);
    }
    // No follower may ask about it before it has started, since asking uses the id up.
    const times = { deadline: fromNow(hub.clock, timeoutMs), followedUntil: fromNow(hub.clock, leaseMs(hub)) };
    await tx.insert(backgroundCommands).values({ id, threadId: thread.id, command: shown, wakes: wake, ...times });
    if (wake)
      await beginWait(tx, thread.id, {
        kind: "command",
        key: id,
        label: `Waiting on a command: ${shown.slice(0, 100)}`,
      });
  });

  const leave = new AbortController();
  machine.run({ id, script: command, directory, timeoutMs, leave: leave.signal }).catch(() => {});
  await runScript(
    machine.openShell,
    `for try in {1..500}; do [[ -s ${recordPath(id)}.pid ]] && break; sleep 0.01; done`,
  ).finally(() => leave.abort());
  await hub.db.update(backgroundCommands).set({ followedUntil: hub.clock.now() }).where(eq(backgroundCommands.id, id));
  hub.doorbell.ring(BACKGROUND_QUEUE, id);
  return started(context, wake);
}

export async function recoverBackground(context: ToolContext): Promise<ToolOutput> {
  const [row] = await context.hub.db.select().from(backgroundCommands).where(eq(backgroundCommands.id, context.callId));
  return row ? started(context, row.wakes) : OUTCOME_UNKNOWN;
}
