import { auditOperations } from "./audit.ts";
import { changeOperations } from "./changes.ts";
import { connectOperations } from "./connect.ts";
import { connectGitHubOperations } from "./connect-github.ts";
import { usageOperations } from "./usage.ts";

/** Overseeing the hub: what it is connected to, who did what, what threads changed, and what they cost. */
export const adminOperations = {
  ...connectOperations,
  ...connectGitHubOperations,
  ...auditOperations,
  ...changeOperations,
  ...usageOperations,
};
