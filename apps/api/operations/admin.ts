import { auditOperations } from "./audit.ts";
import { usageOperations } from "./usage.ts";

/** Running the hub itself: who did what, what it cost, and what it is connected to. */
export const adminOperations = {
  ...auditOperations,
  ...usageOperations,
};
