import type { TurnSetting } from "../agent/turn-setting.ts";
import { storable } from "../secrets/storable.ts";
import { inChange } from "../store/change.ts";
import { appendEntries } from "../threads/transcript.ts";
import { lockThread } from "../threads/update-thread.ts";
import type { EnvironmentEntry } from "./entries.ts";

type TimelineEntry = EnvironmentEntry | { type: "warning"; text: string };

/** Entries for a thread's timeline, stored in order and in batches while the work that they describe goes on. */
export interface Timeline {
  report(entry: TimelineEntry): void;
  stored(): Promise<void>;
}

export function openTimeline({ hub, thread, masker }: Pick<TurnSetting, "hub" | "thread" | "masker">): Timeline {
  const waiting: TimelineEntry[] = [];
  let storing = Promise.resolve();
  async function store(): Promise<void> {
    const bodies = storable(masker, waiting.splice(0));
    await inChange(hub, async (change) => appendEntries(change, await lockThread(change.tx, thread.id), bodies));
  }
  return {
    report(entry) {
      if (waiting.push(entry) > 1) return;
      storing = storing.then(store).catch((err) => hub.log.warn({ err }, "News of a machine was not stored"));
    },
    stored: () => storing,
  };
}
