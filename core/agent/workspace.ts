import { prepareMachine } from "../environments/prepare-machine.ts";
import { describeError } from "../errors.ts";
import { gitGateway } from "../git/gateway.ts";
import { type RunningMachine, startMachine } from "../machines/running-machine.ts";
import { LeaseLost } from "../threads/lease.ts";
import { recordEntry } from "../threads/record-entry.ts";
import type { TurnSetting } from "./turn-setting.ts";

const SIZE = { cpus: 4, memoryBytes: 16 * 2 ** 30 };

/** A turn's machine, started when it is first needed. */
export interface Workspace {
  machine(): Promise<RunningMachine>;
  /** What setting the machine up had to report since the last call. */
  takeNews(): string[];
}

export function openWorkspace(setting: TurnSetting): Workspace {
  const { hub, thread } = setting;
  const news: string[] = [];
  let ready: Promise<RunningMachine> | undefined;

  async function start(): Promise<RunningMachine> {
    try {
      const machine = await startMachine(hub, {
        spec: { id: thread.machineId, ...SIZE },
        fence: { holder: thread.id, number: thread.fence },
        variables: {},
        gateway: gitGateway(hub, thread.id, setting.masker),
      });
      news.push(...(await prepareMachine(setting, machine)));
      return machine;
    } catch (error) {
      ready = undefined;
      if (!(error instanceof LeaseLost))
        await recordEntry(hub, thread.id, { type: "warning", text: describeError(error) });
      throw error;
    }
  }

  const machine = () => {
    ready ??= start();
    return ready;
  };
  // A new machine is made while the model thinks. One that is asleep stays so until a tool needs it.
  if (!setting.hasMachine) machine().catch(() => {});
  return { machine, takeNews: () => news.splice(0) };
}
