import { linearOperations } from "../linear/operations.ts";
import { accountOperations } from "./operations/accounts.ts";
import { adminOperations } from "./operations/admin.ts";
import { automationOperations } from "./operations/automations.ts";
import { computerOperations } from "./operations/computers.ts";
import { driveOperations } from "./operations/drive.ts";
import { environmentOperations } from "./operations/environment-operations.ts";
import { mcpOperations } from "./operations/mcp-servers.ts";
import { messageOperations } from "./operations/messages.ts";
import { projectOperations } from "./operations/projects.ts";
import { pullRequestOperations } from "./operations/pull-requests.ts";
import { threadActions } from "./operations/thread-actions.ts";
import { threadViews } from "./operations/thread-views.ts";
import { userOperations } from "./operations/users.ts";

/** Every operation, by its public name. */
export const operations = {
  ...projectOperations,
  ...threadActions,
  ...threadViews,
  ...userOperations,
  ...accountOperations,
  ...linearOperations,
  ...messageOperations,
  ...automationOperations,
  ...driveOperations,
  ...mcpOperations,
  ...computerOperations,
  ...environmentOperations,
  ...pullRequestOperations,
  ...adminOperations,
};

export type Operations = typeof operations;
