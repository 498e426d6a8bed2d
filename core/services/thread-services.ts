import type { TurnSetting } from "../agent/turn-setting.ts";
import type { OpenShell } from "../machines/shell.ts";
import { inChange } from "../store/change.ts";
import { appendEntries } from "../threads/transcript.ts";
import { lockThread } from "../threads/update-thread.ts";
import { wakeWithin } from "../wakes/wake.ts";
import { type Death, describeDeath, readDeath } from "./deaths.ts";
import { startServices } from "./run-services.ts";

type Watcher = Pick<TurnSetting, "hub" | "thread" | "masker">;

/** The runs that this process is watching, with the thread that each is watched for. */
const watched = new Set<string>();

/** A death is reported once, however many workers see it, and wakes nothing. */
function reportDeath({ hub, thread }: Watcher, run: string, death: Death): Promise<void> {
  return inChange(hub, async (change) => {
    const { decision } = await wakeWithin(change, {
      type: "news",
      key: `service:${run}`,
      target: { threadId: thread.id },
      source: "machine",
      text: `${describeDeath(death, "")}\nA service that has died is started again when a turn first uses the machine.`,
      reaction: { mode: "context", reason: "A service died" },
    });
    if (decision !== "ignore") await appendEntries(change, await lockThread(change.tx, thread.id), [death]);
  });
}

async function watch(watcher: Watcher, service: string, run: string): Promise<void> {
  const { hub, thread, masker } = watcher;
  const key = `${thread.id} ${run}`;
  if (watched.has(key)) return;
  watched.add(key);
  try {
    await reportDeath(
      watcher,
      run,
      await readDeath(() => hub.machines.openShell(thread.machineId), masker, service, run, true),
    );
  } catch {
    // The machine has gone to sleep, or the hub is stopping. The next start finds any death that this missed.
  } finally {
    watched.delete(key);
  }
}

export async function startThreadServices(setting: TurnSetting, openShell: OpenShell): Promise<void> {
  const { hub, thread, masker, plan, variables } = setting;
  const watcher = { hub, thread, masker };
  for (const { service, run, earlier } of await startServices(openShell, plan.image, variables.shell, masker)) {
    if (earlier) await reportDeath(watcher, earlier, await readDeath(openShell, masker, service.name, earlier));
    void watch(watcher, service.name, run);
  }
}
