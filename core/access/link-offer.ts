import type { Change } from "../store/change.ts";
import type { ControlEvent } from "../wakes/wake-event.ts";
import type { User } from "./tables.ts";

/** Answers `!link`. */
export async function offerAccountLink(_change: Change, _event: ControlEvent, _user: User): Promise<void> {}
