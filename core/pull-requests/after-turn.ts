import type { Ending } from "../agent/end-turn.ts";
import type { Change } from "../store/change.ts";
import type { Thread } from "../threads/tables.ts";

/** Runs in the transaction that ends a locked thread's turn. */
export async function afterTurn(_change: Change, _thread: Thread, _ending: Ending): Promise<void> {}
