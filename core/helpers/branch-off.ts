import type { User } from "../access/tables.ts";
import type { Hub } from "../hub.ts";
import { inChange } from "../store/change.ts";
import type { Thread } from "../threads/tables.ts";
import { announceChange } from "../threads/update-thread.ts";
import { threadMasker } from "../variables/thread-masker.ts";
import { addContext } from "../wakes/add-context.ts";
import { wakeWithin } from "../wakes/wake.ts";
import { toMicros } from "../wakes/wake-event.ts";
import { createHelper } from "./create-helper.ts";

export interface Branching {
  kind: "side" | "fork";
  text?: string;
  /** A passage of the original that the text is about. */
  quote?: string;
  summary?: boolean;
}

/** Starts a side chat or a fork for a person. The original is not disturbed. */
export function branchOff(
  hub: Hub,
  user: User,
  original: Thread,
  { kind, text, quote, summary }: Branching,
): Promise<Thread> {
  const machine = kind === "side" && user.id === original.ownerId ? "same" : "fresh";
  const where =
    machine === "same"
      ? "You share its machine, where it may be working: change files only if you are asked to."
      : "You are on a new machine, which has only what was pushed.";
  const note = `From here on you are a ${kind === "side" ? "side chat" : "fork"} of ${original.code}, which carries on by itself. ${where}`;
  return inChange(hub, async (change) => {
    const helper = await createHelper(change, original, {
      kind,
      ownerId: user.id,
      title: kind === "fork" ? `Fork of ${original.title}` : (text ?? ""),
      context: summary ? "summary" : "whole",
      machine,
      reportsToParent: false,
    });
    const sentAtMicros = toMicros(hub.clock.now());
    const quoted = quote ? (await threadMasker(hub, change.tx, helper)).mask(quote).replace(/^/gm, "> ") : "";
    const said = [quoted, text].filter(Boolean).join("\n\n");
    await addContext(change, helper, "rouse", [
      { key: "origin", authorName: "", text: text ? note : `${note}\n${said}`, sentAtMicros },
    ]);
    if (text) {
      await wakeWithin(change, {
        type: "message",
        key: "first",
        target: { threadId: helper.id },
        source: "api",
        author: { user },
        text: said,
        mode: "steer",
        sentAtMicros,
      });
    }
    announceChange(change, original.id);
    return helper;
  });
}
