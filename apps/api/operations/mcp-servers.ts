import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { openSettings } from "../../../core/mcp/server-settings.ts";
import { mcpServers } from "../../../core/mcp/tables.ts";
import { requireOpenAddress } from "../../../core/outbound/open-address.ts";
import { requireProject } from "../../../core/projects/find-project.ts";
import { done, operation, projectId } from "../operation.ts";

const name = z.string().regex(/^[a-z][a-z0-9-]{0,29}$/i, "must be a letter, then up to 29 letters, digits or dashes");
const secret = z.string().max(16_000);

export const mcpOperations = {
  "mcp.save": operation("admin", "Add an MCP server to a project, or replace one")
    .input(
      z
        .strictObject({
          projectId,
          name,
          url: z.url({ protocol: /^https?$/ }).optional(),
          headers: z
            .record(z.string().regex(/^[\w-]+$/), secret.regex(/^[^\r\n]*$/))
            .default({})
            .describe("Stored encrypted"),
          command: z.string().trim().min(1).max(4000).optional().describe("Run inside each thread's machine"),
          env: z
            .record(z.string().regex(/^[a-z_]\w*$/i), secret)
            .default({})
            .describe("Stored encrypted"),
        })
        .refine(({ url, command }) => Boolean(url) !== Boolean(command), "Give either a url or a command"),
    )
    .output(done)
    .handler(async ({ input: { name, url, command = null, headers, env, ...input }, context: { hub, user } }) => {
      const project = await requireProject(hub.db, user, input.projectId);
      if (url) await requireOpenAddress(hub, url);
      const server = {
        command,
        sealedSettings: hub.cipher.encrypt(JSON.stringify({ url, secrets: url ? headers : env })),
        tools: null,
      };
      await hub.db
        .insert(mcpServers)
        .values({ projectId: project.id, name, ...server })
        .onConflictDoUpdate({ target: [mcpServers.projectId, mcpServers.name], set: server });
      return {};
    }),

  "mcp.list": operation("member", "List a project's MCP servers")
    .input(z.strictObject({ projectId }))
    .output(
      z.object({
        servers: z.array(
          z.object({
            name: z.string(),
            url: z.string().nullable().describe("Its origin alone, since a path or a query may hold a key"),
            command: z.string().nullable(),
            secretNames: z.array(z.string()),
            tools: z.array(z.string()).nullable().describe("Null until a thread has used the server"),
          }),
        ),
      }),
    )
    .handler(async ({ input, context: { hub, user } }) => {
      const { id } = await requireProject(hub.db, user, input.projectId);
      const rows = await hub.db.select().from(mcpServers).where(eq(mcpServers.projectId, id)).orderBy(mcpServers.name);
      return {
        servers: rows.map((row) => {
          const { url, secrets } = openSettings(hub.cipher, row);
          return {
            ...row,
            url: url ? new URL(url).origin : null,
            secretNames: Object.keys(secrets),
            tools: row.tools?.map((tool) => tool.name) ?? null,
          };
        }),
      };
    }),

  "mcp.remove": operation("admin", "Take an MCP server off a project")
    .input(z.strictObject({ projectId, name }))
    .output(done)
    .handler(async ({ input, context: { hub, user } }) => {
      const { id } = await requireProject(hub.db, user, input.projectId);
      await hub.db.delete(mcpServers).where(and(eq(mcpServers.projectId, id), eq(mcpServers.name, input.name)));
      return {};
    }),
};
