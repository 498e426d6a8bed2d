import type { Tool } from "../../core/agent/tool.ts";
import { runCommandTool, tryEnvironmentTool } from "../../core/environments/script-tools.ts";
import { operationTool, type ToolTerms } from "./operation-tool.ts";
import { operations } from "./operations.ts";

const GOOD_SCRIPTS = `Read it with get_environment first, and send all of it back with baseVersion. Scripts run in bash \
with set -e, in the checkout, with sudo and the project's variables. Log in to registries first in every script that \
downloads, writing $TOKEN to ~/.npmrc, ~/.netrc or the like, which snapshots leave out. Keep update_after_checkout \
cheap. Let startup exit (put servers in the background with &) and make it safe to run twice. Write files that hold \
secrets in startup, never in initialize. Leave tracked files unchanged (npm ci, not npm install). Then prove it with \
try_environment.`;

/** The allow-list. No tool sets a variable. */
const OFFERED: [keyof typeof operations, ToolTerms][] = [
  ["environments.inspect", { name: "get_environment", effect: "reads" }],
  ["environments.save", { name: "set_environment", effect: "outlasts", guidance: GOOD_SCRIPTS }],
  [
    "variables.list",
    {
      name: "list_variables",
      effect: "reads",
      guidance: "Only people set them: name any that you need in your reply.",
    },
  ],
  ["snapshots.inspect", { name: "inspect_snapshots", effect: "reads" }],
  ["snapshots.configure", { name: "configure_snapshots", effect: "outlasts", guidance: "It starts no build." }],
  [
    "snapshots.build",
    {
      name: "build_snapshot",
      effect: "changes",
      guidance: "It runs apart from you: follow it with inspect_snapshots.",
    },
  ],
  ["packages.search", { name: "search_packages", effect: "reads" }],
  ["images.inspect", { name: "inspect_image", effect: "reads" }],
  [
    "images.configure",
    {
      name: "configure_image",
      effect: "outlasts",
      guidance:
        "Send the whole list, with what inspect_image shows as latestBuild, and that as the base. " +
        "Names are like go, nodejs_24, python312 or name@version. " +
        "Your own machine gets the new image in the first turn that starts after it is ready.",
    },
  ],
  ["toolCaches.configure", { name: "configure_tool_caches", effect: "outlasts" }],
];

export const environmentTools: Tool[] = [
  runCommandTool,
  tryEnvironmentTool,
  ...OFFERED.map(([name, terms]) => operationTool(operations, name, terms)),
];
