import type { Duplex } from "node:stream";

export const MACHINE_USER = { name: "agent", uid: 1000, home: "/home/agent" };

/** Inside a machine: a program that connects its standard input and output to the git gateway. */
export const GIT_PROXY_PATH = "/run/rouse/host/git-proxy";

export interface MachineSpec {
  id: string;
  cpus: number;
  memoryBytes: number;
}

/** Where machines run. Commands, files and checkouts are written once, on top of `openShell`. */
export interface MachineDriver {
  /** Makes the machine, wakes it, or adopts it if it is running. Safe to call twice, or from two processes. */
  start(spec: MachineSpec): Promise<void>;
  /** The standard input and output of a new bash, run as the machine's user. Rejects if the machine is not running. */
  openShell(id: string): Promise<Duplex>;
  /** Hands this process every connection that the machine makes to the git gateway, in place of any earlier listener. */
  serveGateway(id: string, onConnection: (connection: Duplex) => void): Promise<void>;
  /** Ends the machine's processes and keeps its disk. */
  sleep(id: string): Promise<void>;
  remove(id: string): Promise<void>;
  /** The ids of all machines that have a disk here, awake or not. */
  list(): Promise<string[]>;
  /** Lets go of this process's listeners. Machines keep running. */
  close(): void;
}
