import type { Address } from "../../core/outbox/outgoing.ts";
import { post } from "../../core/outbox/post.ts";
import type { Change } from "../../core/store/change.ts";
import type { Verdict } from "../../core/wakes/wake-event.ts";
import { claimOnce } from "./claim-once.ts";
import { ignored } from "./verdicts.ts";

/** True the first time for a request. After that, no copy of it is told that it came to nothing. */
export const claimAnswer = (change: Change, key: string): Promise<boolean> => claimOnce(change, `${key}:declined`);

/** Says why a request came to nothing, once however many copies of it arrive. */
export async function decline(
  change: Change,
  { key, replyTo }: { key: string; replyTo: Address },
  markdown: string,
): Promise<Verdict> {
  if (await claimAnswer(change, key)) await post(change, replyTo, { type: "notice", markdown });
  return ignored(markdown);
}
