import type { Thread } from "../threads/tables.ts";

export const reportsTo = (helper: Thread, parent: Pick<Thread, "id">): boolean => helper.payers[0] === parent.id;
