import type { Hub } from "../hub.ts";
import { SYSTEM_PATH } from "./base-system/process.ts";
import { commandRunner, type Run, type RunResult } from "./command-runner.ts";
import { UNATTENDED_VARIABLES } from "./command-terms.ts";
import type { Command } from "./commands.ts";
import { MACHINE_USER, type MachineSpec, PACKAGES_PATH } from "./driver.ts";
import type { OpenShell } from "./shell.ts";
import { type Machine, machines } from "./tables.ts";

export type { Run, RunResult };

export const USUAL_VARIABLES = {
  PATH: `${MACHINE_USER.home}/.local/bin:${PACKAGES_PATH}/bin:${SYSTEM_PATH}`,
  LANG: "C.UTF-8",
  DEBIAN_FRONTEND: "noninteractive",
  ...UNATTENDED_VARIABLES,
};

export interface RunningMachine {
  openShell: OpenShell;
  /** All that a command gets, PATH included. */
  variables: Record<string, string>;
  run(run: Run): Promise<RunResult>;
}

export interface MachineUse {
  spec: MachineSpec;
  fence: Command["fence"];
  variables: Record<string, string>;
  gateway: Parameters<Hub["machines"]["serveGateway"]>[1];
  /** What else the machine's row should say. */
  notes?: Partial<Pick<Machine, "image" | "turn" | "isScratch">>;
  /** It had stopped, and has been started again with none of its processes. */
  onRestart?(): void;
}

/** Makes, wakes or adopts a machine. */
export async function startMachine(hub: Hub, use: MachineUse): Promise<RunningMachine> {
  const { spec, fence, variables, gateway } = use;
  const { snapshot, caches = [] } = spec;
  const cacheVersions = Object.fromEntries(caches.map(({ path, layer }) => [path, layer]));
  const start = async (notes?: MachineUse["notes"]) => {
    const awake = { ...notes, isAwake: true, usedAt: hub.clock.now() };
    await hub.db
      .insert(machines)
      .values({ id: spec.id, snapshot, caches, cacheVersions, ...use.notes, ...awake })
      .onConflictDoUpdate({ target: machines.id, set: awake });
    await hub.machines.start(spec);
    await hub.machines.serveGateway(spec.id, gateway);
  };
  await start(use.notes);

  // A command may have brought the whole machine down, or it was put to sleep.
  const openShell = () =>
    hub.machines.openShell(spec.id).catch(async () => {
      await start();
      use.onRestart?.();
      return hub.machines.openShell(spec.id);
    });

  const all = { ...USUAL_VARIABLES, ...variables };
  // Sleep ends everything.
  const onStuck = () => hub.machines.sleep(spec.id).catch(() => {});
  const runToEnd = commandRunner({ openShell, fence, variables: all, onStuck });
  async function run(command: Run): Promise<RunResult> {
    const result = await runToEnd(command);
    if (result.hasChangedGroups) hub.machines.dropShells(spec.id);
    return result;
  }
  return { openShell, variables: all, run };
}
