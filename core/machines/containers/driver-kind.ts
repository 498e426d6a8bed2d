import type { ObjectStore } from "../../store/object-store.ts";
import type { MachineDriver } from "../driver.ts";

export interface DriverPlaces {
  dataDirectory: string;
  cacheDirectory: string;
  objects: ObjectStore;
}

/** One way to run machines, before it is opened. */
export interface DriverKind {
  /** Why it cannot work here, and how to mend that. */
  findFault(): Promise<string | undefined>;
  /** Builds the base image unless it is there, with progress on standard error. */
  ensureImage(cacheDirectory: string): Promise<void>;
  open(places: DriverPlaces): MachineDriver;
}
