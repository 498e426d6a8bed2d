import { type Preparation, prepareMachine } from "../environments/prepare-machine.ts";
import { openTimeline } from "../environments/timeline.ts";
import { describeError, Refusal, TurnFailure } from "../errors.ts";
import type { RunningMachine } from "../machines/running-machine.ts";
import type { TurnOutcome } from "../threads/entry.ts";
import { LeaseLost } from "../threads/lease.ts";
import { saveCaches } from "../tool-caches/save-caches.ts";
import { within } from "../within.ts";
import type { TurnSetting } from "./turn-setting.ts";

/** How long saving tool caches may hold a reply up. The rest of it happens afterwards. */
const SAVE_PATIENCE_MS = 500;

/** A turn's machine, started when it is first needed. */
export interface Workspace {
  /** `callText` is the tool call's input. A repository that it names is cloned, if that has been put off. */
  machine(callText?: string): Promise<RunningMachine>;
  /** What setting the machine up had to report since the last call. */
  takeNews(): string[];
  /** Call just before the turn ends. Throws a TurnFailure that no tool call has met, unless the turn has failed or stopped. */
  finish(outcome: TurnOutcome): Promise<void>;
}

export function openWorkspace(setting: TurnSetting, handedOver?: AbortSignal): Workspace {
  const { hub, thread, plan } = setting;
  const timeline = openTimeline(setting);
  const news: string[] = [];
  let preparation: Preparation | undefined;
  let isReady = false;

  /** The next tool call prepares the machine again. */
  function forget(): void {
    preparation = undefined;
  }

  function prepare(): Preparation {
    if (preparation) return preparation;
    preparation = prepareMachine(setting, timeline, (text) => news.push(text), forget, handedOver);
    preparation.ready.then(
      () => {
        isReady = true;
      },
      (error) => {
        if (error instanceof TurnFailure) return;
        forget();
        if (!(error instanceof LeaseLost) && !handedOver?.aborted)
          timeline.report({ type: "warning", text: describeError(error) });
      },
    );
    return preparation;
  }

  async function machine(callText = ""): Promise<RunningMachine> {
    // Restarts a machine that has stopped, in time to prepare it for this call. The call then uses the same shell.
    const shell = await (await prepare().ready).machine.openShell();
    shell.release?.();
    const prepared = await prepare().ready;
    await prepared.setUpNamed(callText);
    return prepared.machine;
  }

  async function requireSoundStart(): Promise<void> {
    if (thread.checkout?.commit) await prepare().ready;
    else if (plan.image?.services.length) await preparation?.servicesReady;
  }

  async function finish(outcome: TurnOutcome): Promise<void> {
    // A machine that cannot be reached must not pass for a database that cannot, which would be waited out.
    const asFailure = (error: unknown) =>
      error instanceof LeaseLost || error instanceof Refusal ? error : new TurnFailure(describeError(error));
    if (outcome === "finished") await requireSoundStart().catch((error) => Promise.reject(asFailure(error)));
    if (isReady && outcome !== "stopped" && thread.trust === "ordinary") {
      const saving = saveCaches(setting, () => hub.machines.openShell(thread.machineId), timeline.report).catch((err) =>
        hub.log.warn({ err }, "Tool caches could not be looked at"),
      );
      await within(SAVE_PATIENCE_MS, saving);
    }
    await timeline.stored();
  }

  // A new machine is made while the model thinks. One that is asleep stays so until a tool needs it.
  if (!setting.hasMachine) prepare();
  return { machine, takeNews: () => news.splice(0), finish };
}
