import { eq, inArray, sql } from "drizzle-orm";
import type { Config } from "../config.ts";
import type { Change } from "../store/change.ts";
import { type EntryBody, usagesIn } from "./entry.ts";
import type { Thread } from "./tables.ts";
import { threads } from "./tables.ts";

/** What a message from a person does to the runaway guard. */
export const GUARD_RESET = { isPaused: false, wakesSincePerson: 0, dollarsSincePerson: 0, tokensSincePerson: 0 };

/** What to tell the owner, if the thread has gone on for too long with no word from a person. */
export function runawayWarning(config: Config, thread: Thread): string | undefined {
  const limits: [isOver: boolean, what: string][] = [
    [thread.wakesSincePerson > config.ROUSE_GUARD_WAKES, `been woken ${config.ROUSE_GUARD_WAKES} times`],
    [thread.dollarsSincePerson >= config.ROUSE_GUARD_DOLLARS, `spent $${thread.dollarsSincePerson.toFixed(2)}`],
    [
      thread.tokensSincePerson >= config.ROUSE_GUARD_TOKENS,
      `used ${thread.tokensSincePerson.toLocaleString("en")} tokens`,
    ],
  ];
  const what = limits.find(([isOver]) => isOver)?.[1];
  return what && `${thread.code} is paused: it has ${what} with no message from a person. Send it one to carry on.`;
}

/** The same, for a helper's parents too, unless a person is directing the helper itself. */
export async function findRunaway({ hub, tx }: Change, thread: Thread): Promise<string | undefined> {
  const asksPayers = thread.payers.length > 0 && thread.turnAskerId === null;
  const payers = asksPayers ? await tx.select().from(threads).where(inArray(threads.id, thread.payers)) : [];
  return [thread, ...payers].map((each) => runawayWarning(hub.config, each)).find(Boolean);
}

/** Charges the model calls among `bodies` to a locked thread's payers, and gives the changes to its own row. */
export async function charge(
  { tx }: Change,
  thread: Thread,
  hasPrice: boolean,
  bodies: EntryBody[],
): Promise<Partial<Thread>> {
  const usages = usagesIn(bodies);
  if (usages.length === 0) return {};
  const dollars = usages.reduce((sum, usage) => sum + usage.cost.total, 0);
  const tokens = hasPrice ? 0 : usages.reduce((sum, usage) => sum + usage.totalTokens, 0);
  // One at a time and upwards, so that relatives take their locks in one order.
  for (const id of thread.payers) {
    const dollarsSincePerson = sql`${threads.dollarsSincePerson} + ${dollars}`;
    const tokensSincePerson = sql`${threads.tokensSincePerson} + ${tokens}`;
    await tx.update(threads).set({ dollarsSincePerson, tokensSincePerson }).where(eq(threads.id, id));
  }
  return {
    dollars: thread.dollars + dollars,
    dollarsSincePerson: thread.dollarsSincePerson + dollars,
    tokensSincePerson: thread.tokensSincePerson + tokens,
  };
}
