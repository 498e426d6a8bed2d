import { confirmationOperations } from "./confirmations.ts";
import { setupOperations } from "./environments.ts";
import { imageOperations } from "./images.ts";
import { snapshotOperations } from "./snapshots.ts";
import { variableOperations } from "./variables.ts";

export const environmentOperations = {
  ...setupOperations,
  ...variableOperations,
  ...snapshotOperations,
  ...imageOperations,
  ...confirmationOperations,
};
