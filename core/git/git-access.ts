import type { Repository } from "../projects/tables.ts";
import type { Masker } from "../secrets/masker.ts";
import type { Thread } from "../threads/tables.ts";
import type { Mirror } from "./mirrors.ts";

/** One connection to the gateway: who asks, for which repository. */
export interface GitAccess {
  thread: Thread;
  repository: Repository;
  mirror: Mirror;
  /** Knows every secret that the thread's machine may hold. */
  masker: Masker;
}
