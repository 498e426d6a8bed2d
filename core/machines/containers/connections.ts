import type { MachineDriver } from "../driver.ts";
import { keepSpareShells } from "../spare-shells.ts";
import { createGateways } from "./gateways.ts";

export interface Connections extends Pick<MachineDriver, "openShell" | "dropShells" | "serveGateway" | "close"> {
  /** For a machine that is about to stop. */
  drop(id: string): void;
}

/** All that this process keeps open to its containers, each over one of the engine's execs. */
export function createConnections(exec: MachineDriver["openShell"]): Connections {
  const gateways = createGateways(exec);
  const shells = keepSpareShells(exec);
  return {
    openShell: shells.openShell,
    dropShells: shells.drop,
    serveGateway: gateways.serveGateway,
    drop(id) {
      gateways.drop(id);
      shells.drop(id);
    },
    close() {
      gateways.close();
      shells.drop();
    },
  };
}
