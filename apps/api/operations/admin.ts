import { auditOperations } from "./audit.ts";

/** Running the hub itself: who did what, what it cost, and what it is connected to. */
export const adminOperations = {
  ...auditOperations,
};
