import type { Hub } from "../../core/hub.ts";
import { inChange } from "../../core/store/change.ts";
import { postHint } from "../../core/wakes/controls.ts";
import type { PersonsAct, WakeOutcome } from "../../core/wakes/wake-event.ts";

export function tellAuthor(hub: Hub, act: PersonsAct, markdown: string): Promise<void> {
  return inChange(hub, (change) => postHint(change, act, markdown));
}

/** A guest who asks for the agent should not be left wondering whether it is broken. */
export async function explainRefusal(hub: Hub, act: PersonsAct, { decision, thread }: WakeOutcome): Promise<void> {
  const isGuest = "person" in act.author && ["guest", "outsider"].includes(act.author.person.standing);
  if (isGuest && decision === "ignore" && !thread)
    await tellAuthor(
      hub,
      act,
      "I work for full members of this workspace only, unless an admin of the hub allows you.",
    );
}
