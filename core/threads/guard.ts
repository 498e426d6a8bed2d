import type { Config } from "../config.ts";
import type { Thread } from "./tables.ts";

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
