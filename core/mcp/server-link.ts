import type { McpClient } from "@earendil-works/pi-mcp";
import { and, eq } from "drizzle-orm";
import type { TurnSetting } from "../agent/turn-setting.ts";
import { cutMiddle } from "../cut-middle.ts";
import type { RunningMachine } from "../machines/running-machine.ts";
import { storable } from "../secrets/storable.ts";
import { recordEntry } from "../threads/record-entry.ts";
import { connectServer } from "./connect-server.ts";
import { type McpServer, type McpToolDescription, mcpServers } from "./tables.ts";

const MAX_TOOLS = 100;
const DESCRIPTION_CHARACTERS = 8000;

interface Connection {
  client: McpClient;
  tools: McpToolDescription[];
}

/** One turn's way to one server. It connects when first asked to, and again if the server has gone. */
export interface ServerLink extends Disposable {
  connect(): Promise<Connection>;
}

async function rememberTools(
  { hub, thread, masker }: TurnSetting,
  server: McpServer,
  client: McpClient,
): Promise<McpToolDescription[]> {
  const { isMcpInputSchemaDeclarable, normalizeMcpInputSchema } = await import("@earendil-works/pi-mcp");
  // One tool with a parameter such as `$filter` makes a provider refuse the whole request.
  const { usable = [], refused } = Object.groupBy(storable(masker, await client.listTools()), ({ inputSchema }) =>
    isMcpInputSchemaDeclarable(inputSchema) ? "usable" : "refused",
  );
  if (refused) {
    const names = cutMiddle(refused.map(({ name }) => name).join(", "), DESCRIPTION_CHARACTERS);
    const text = `These tools of the MCP server ${server.name} are left out, since providers refuse the names of their parameters: ${names}`;
    await recordEntry(hub, thread.id, { type: "warning", text });
  }
  const tools = usable.slice(0, MAX_TOOLS).map(({ name, description = "", inputSchema }) => ({
    name,
    description: cutMiddle(description, DESCRIPTION_CHARACTERS),
    parameters: normalizeMcpInputSchema(inputSchema),
  }));
  const isUnchanged = and(
    eq(mcpServers.projectId, server.projectId),
    eq(mcpServers.name, server.name),
    eq(mcpServers.sealedSettings, server.sealedSettings),
  );
  await hub.db.update(mcpServers).set({ tools }).where(isUnchanged);
  return tools;
}

export function linkServer(
  setting: TurnSetting,
  server: McpServer,
  getMachine: () => Promise<RunningMachine>,
): ServerLink {
  let current: { connecting: Promise<Connection>; ended: AbortController } | undefined;

  async function open(ended: AbortController): Promise<Connection> {
    const client = await connectServer(setting.hub, server, getMachine, ended.signal);
    client.onClose(() => ended.abort());
    return { client, tools: await rememberTools(setting, server, client) };
  }

  return {
    connect() {
      if (!current || current.ended.signal.aborted) {
        const ended = new AbortController();
        current = { ended, connecting: open(ended) };
        current.connecting.catch(() => ended.abort());
      }
      return current.connecting;
    },
    [Symbol.dispose]: () => current?.ended.abort(),
  };
}
