import { hash } from "node:crypto";
import { eq } from "drizzle-orm";
import { z } from "zod";
import type { ToolContent } from "../agent/models.ts";
import type { Tool } from "../agent/tool.ts";
import type { TurnSetting } from "../agent/turn-setting.ts";
import { toModelImage } from "../attachments/model-images.ts";
import { describeError } from "../errors.ts";
import type { RunningMachine } from "../machines/running-machine.ts";
import { recordEntry } from "../threads/record-entry.ts";
import { unlessAborted } from "../unless-aborted.ts";
import { linkServer } from "./server-link.ts";
import { type McpServer, mcpServers } from "./tables.ts";

/** Providers take no longer names. */
const MAX_NAME_CHARACTERS = 64;

function toolName(server: string, tool: string): string {
  const plain = `mcp__${server}__${tool}`;
  const safe = plain.replace(/[^\w-]/g, "_");
  return safe === plain && plain.length <= MAX_NAME_CHARACTERS
    ? plain
    : `${safe.slice(0, MAX_NAME_CHARACTERS - 7)}_${hash("sha256", plain).slice(0, 6)}`;
}

async function checkImage(block: ToolContent): Promise<ToolContent> {
  if (block.type !== "image") return block;
  const content = Buffer.from(block.data, "base64");
  return toModelImage("An image", content.length, () => content);
}

/** The tools of a project's MCP servers, for one turn. A server is connected when it is first needed. */
export async function openMcpTools(
  setting: TurnSetting,
  getMachine: () => Promise<RunningMachine>,
  interrupted: AbortSignal,
  resources: DisposableStack,
): Promise<Tool[]> {
  const { hub, thread, project, masker } = setting;
  // Servers hold credentials, which only a thread that gets the project's variables and may act on them should reach.
  if (thread.trust !== "ordinary") return [];

  async function toolsOf(server: McpServer): Promise<Tool[]> {
    const { connect } = resources.use(linkServer(setting, server, getMachine));
    return (server.tools ?? (await unlessAborted(connect(), interrupted)).tools).map(
      ({ name, description, parameters }) => ({
        name: toolName(server.name, name),
        description,
        parameters,
        input: z.looseObject({}),
        async run(input, { interrupted, handedOver }) {
          const signal = AbortSignal.any([interrupted, handedOver]);
          const [{ client }, { toLlmContent }] = await Promise.all([
            unlessAborted(connect(), signal),
            import("@earendil-works/pi-mcp"),
          ]);
          const result = await client.callTool(name, input as Record<string, unknown>, { signal });
          return { content: await Promise.all(toLlmContent(result).map(checkImage)), isError: result.isError };
        },
      }),
    );
  }

  const servers = await hub.db
    .select()
    .from(mcpServers)
    .where(eq(mcpServers.projectId, project.id))
    .orderBy(mcpServers.name);
  // A command and its secrets are not sent to a person's own computer.
  const opened = servers
    .filter(({ command }) => !(command && thread.computerId))
    .map((server) =>
      toolsOf(server).catch(async (error) => {
        const cause =
          error === interrupted.reason ? "The agent was interrupted while waiting for it." : describeError(error);
        await recordEntry(hub, thread.id, {
          type: "warning",
          text: masker.mask(`The MCP server ${server.name} is left out of this turn. ${cause}`),
        });
        return [];
      }),
    );
  return (await Promise.all(opened)).flat();
}
