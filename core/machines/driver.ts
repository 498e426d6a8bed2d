import type { Duplex, Readable } from "node:stream";
import type { Shell } from "./shell.ts";

export const MACHINE_USER = { name: "agent", uid: 1000, home: "/home/agent" };

/** Inside a machine: a program that connects its standard input and output to the git gateway. */
export const GIT_PROXY_PATH = "/run/rouse/host/git-proxy";

/** Inside a machine: where the hub keeps its records. */
export const STATE_PATH = "/var/lib/rouse";

/** Inside a machine: where workspace packages are installed, and later mounted. */
export const PACKAGES_PATH = "/opt/rouse";

/** A layer that `storeDirectory` made, and the absolute path that it was stored for. */
export interface StoredDirectory {
  layer: string;
  path: string;
}

export interface MachineSpec {
  id: string;
  /** Limits, which the driver caps at what its host has. */
  cpus: number;
  memoryBytes: number;
  diskBytes?: number;
  /** The layer that a new disk starts from. A disk that exists stays as it is. */
  snapshot?: string;
  /** Laid over what a new disk has at their paths. The machine may write there; the layers do not change. */
  caches?: StoredDirectory[];
  /** The layer to mount read-only at PACKAGES_PATH. It may differ from one waking to the next. */
  packages?: string;
  /** Called once if the start has to wait for long, with the reason in words for a person. */
  onWait?(reason: string): void;
}

/**
 * Where machines run. Commands, files, setup, services and caches are written once, on top of this.
 * A layer is a tree of files that never changes. The caller names it, and removes it once no machine rests on it.
 */
export interface MachineDriver {
  /** Names the system that new machines start from. A snapshot serves only on the one that it was captured on. */
  baseImage: string;
  /** Makes the machine, wakes it, or adopts it if it is running. Safe to call twice, or from two processes. */
  start(spec: MachineSpec): Promise<void>;
  /** The standard input and output of a bash, run as the machine's user. Rejects if the machine is not running. */
  openShell(id: string): Promise<Shell>;
  /** Has the next shells started afresh. One that was kept has the groups that its user had when it began. */
  dropShells(id: string): void;
  /** Hands this process every connection that the machine makes to the git gateway, in place of any earlier listener. */
  serveGateway(id: string, onConnection: (connection: Duplex) => void): Promise<void>;
  /** Ends the machine's processes and keeps its disk. */
  sleep(id: string): Promise<void>;
  remove(id: string): Promise<void>;
  /** The ids of all machines that have a disk here, awake or not. */
  list(): Promise<string[]>;
  /** Turns the disk of a machine that was made from no layer into one that can be a `snapshot`. The machine is gone. */
  capture(id: string, layer: string): Promise<void>;
  /** Makes a layer from a machine's tar of one directory, which is not to be trusted. It may share files with `earlier`. */
  storeDirectory(directory: StoredDirectory, tar: Readable, earlier?: string): Promise<void>;
  /** False for a layer that is missing or may be damaged. */
  hasLayer(layer: string): Promise<boolean>;
  removeLayer(layer: string): Promise<void>;
  /** Lets go of this process's listeners. Machines keep running. */
  close(): void;
}
