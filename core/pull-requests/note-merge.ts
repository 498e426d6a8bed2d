import type { SeenPull } from "../git/code-host.ts";
import type { Hub } from "../hub.ts";
import { inChange } from "../store/change.ts";
import type { WakeOutcome } from "../wakes/wake-event.ts";
import { planLook } from "./plan-look.ts";
import { lockPull, savePull } from "./records.ts";
import { tellNews } from "./tell-owner.ts";

/** Records a merge from a delivery alone, which nothing later can contradict. */
export function noteMerge(hub: Hub, merged: SeenPull): Promise<WakeOutcome | undefined> {
  return inChange(hub, async (change) => {
    const owned = await lockPull(change, merged);
    if (!owned) return undefined;
    const { pull, news } = planLook(owned.pull, { pull: merged }, hub.clock.now(), owned.thread.lastPersonAt);
    await savePull(change, pull);
    const [outcome] = await tellNews(change, owned.thread, pull, news, () => undefined);
    return outcome ?? { decision: "ignore", reason: "The thread knows of the merge", thread: owned.thread };
  });
}
