import { linearOperations } from "../linear/operations.ts";
import { accountOperations } from "./operations/accounts.ts";
import { attachmentOperations } from "./operations/attachments.ts";
import { auditOperations } from "./operations/audit.ts";
import { automationOperations } from "./operations/automations.ts";
import { changeOperations } from "./operations/changes.ts";
import { computerOperations } from "./operations/computers.ts";
import { confirmationOperations } from "./operations/confirmations.ts";
import { connectOperations } from "./operations/connect.ts";
import { connectGitHubOperations } from "./operations/connect-github.ts";
import { deliveryOperations } from "./operations/deliveries.ts";
import { driveOperations } from "./operations/drive.ts";
import { setupOperations } from "./operations/environments.ts";
import { imageOperations } from "./operations/images.ts";
import { mcpOperations } from "./operations/mcp-servers.ts";
import { messageOperations } from "./operations/messages.ts";
import { projectOperations } from "./operations/projects.ts";
import { pullRequestOperations } from "./operations/pull-requests.ts";
import { reviewOperations } from "./operations/reviews.ts";
import { settingsOperations } from "./operations/settings.ts";
import { snapshotOperations } from "./operations/snapshots.ts";
import { threadActions } from "./operations/thread-actions.ts";
import { threadViews } from "./operations/thread-views.ts";
import { tokenOperations } from "./operations/tokens.ts";
import { toolCacheOperations } from "./operations/tool-caches.ts";
import { usageOperations } from "./operations/usage.ts";
import { userOperations } from "./operations/users.ts";
import { variableOperations } from "./operations/variables.ts";

/** Every operation, by its public name. */
export const operations = {
  ...accountOperations,
  ...attachmentOperations,
  ...auditOperations,
  ...automationOperations,
  ...changeOperations,
  ...computerOperations,
  ...confirmationOperations,
  ...connectGitHubOperations,
  ...connectOperations,
  ...deliveryOperations,
  ...driveOperations,
  ...imageOperations,
  ...linearOperations,
  ...mcpOperations,
  ...messageOperations,
  ...projectOperations,
  ...pullRequestOperations,
  ...reviewOperations,
  ...settingsOperations,
  ...setupOperations,
  ...snapshotOperations,
  ...threadActions,
  ...threadViews,
  ...tokenOperations,
  ...toolCacheOperations,
  ...usageOperations,
  ...userOperations,
  ...variableOperations,
};

export type Operations = typeof operations;
