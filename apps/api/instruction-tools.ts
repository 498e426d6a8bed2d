import type { Tool } from "../../core/agent/tool.ts";
import { operationTool } from "./operation-tool.ts";
import { driveOperations } from "./operations/drive.ts";

const isPersonal = ({ scope }: { scope?: unknown }): boolean => scope !== "org";

export const instructionTools: Tool[] = [
  operationTool(driveOperations, "drive.read", {
    name: "read_instructions",
    effect: "reads",
    isPersonal,
  }),
  operationTool(driveOperations, "drive.save", {
    name: "save_instructions",
    effect: "outlasts",
    isPersonal,
    guidance: "Use it when asked to remember something for later threads. It replaces the file, so read that first.",
  }),
];
