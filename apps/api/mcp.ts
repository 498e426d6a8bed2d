import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import { type AnyProcedure, call } from "@orpc/server";
import { z } from "zod";
import { onlyReads } from "../../core/audit/audited.ts";
import { Refusal } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import { parseBody } from "../../core/parse-body.ts";
import type { HttpRoute } from "../../core/platform.ts";
import type { Caller } from "./operation.ts";
import { operations } from "./operations.ts";
import { authenticate, MAX_BODY_BYTES, storableInput } from "./operations-route.ts";
import { limitRate } from "./rate-limit.ts";
import { readBody } from "./read-body.ts";
import { nothingHere, toApiError } from "./route.ts";

const INSTRUCTIONS =
  "Rouse runs background coding agents. Start one with threads_dispatch, check on it with threads_inspect, " +
  "read what it did with threads_events, and write to it with threads_continue.";

/** A model calls these tools, so what takes a person's own act, or gives out a credential, is not among them. */
export const FOR_PEOPLE_ONLY = [
  "pullRequests.merge",
  "confirmations.approve",
  "messages.allow",
  "accounts.link",
  "linear.authorize",
  "tokens.create",
  "users.signInLink",
  "users.invite",
];

/** Every other operation with one answer, which a stream has not. Models take no dots in a tool's name. */
const offered = Object.entries<AnyProcedure>(operations)
  .filter(
    ([name, procedure]) => !FOR_PEOPLE_ONLY.includes(name) && procedure["~orpc"].outputSchema instanceof z.ZodType,
  )
  .map(([name, procedure]) => {
    const { inputSchema, route, meta } = procedure["~orpc"];
    const tool: Tool = {
      name: name.replaceAll(".", "_"),
      description: route.summary,
      inputSchema: z.toJSONSchema(inputSchema, { io: "input", unrepresentable: "any" }) as Tool["inputSchema"],
      annotations: { readOnlyHint: onlyReads(name) },
    };
    return { name, procedure, tool, isForAdmins: meta.access === "admin" };
  });

async function callTool(context: Caller, toolName: string, input: unknown): Promise<CallToolResult> {
  try {
    const found = offered.find(({ tool }) => tool.name === toolName);
    if (!found) throw new Refusal("NOT_FOUND", `There is no tool ${toolName}.`);
    const output = await call(found.procedure, storableInput(input), { context, path: [found.name] });
    return { content: [{ type: "text", text: JSON.stringify(output) }] };
  } catch (error) {
    const { code, message } = toApiError(context.hub, error);
    return { isError: true, content: [{ type: "text", text: `${code}: ${message}` }] };
  }
}

function createServer(caller: Caller): Server {
  const server = new Server(
    { name: "rouse", version: "1" },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: offered.filter(({ isForAdmins }) => !isForAdmins || caller.user.role === "admin").map(({ tool }) => tool),
  }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) =>
    callTool(caller, params.name, params.arguments ?? {}),
  );
  return server;
}

/** Streamable HTTP with no session, so that any process can answer any request. */
export function mcpRoute(hub: Hub): HttpRoute {
  return async (request, response, rest) => {
    if (rest !== "" && rest !== "/") throw nothingHere();
    const user = await authenticate(hub, request);
    limitRate(hub, user.id, response);
    if (request.method !== "POST") return void response.writeHead(405, { allow: "POST" }).end();
    const body = parseBody(z.unknown(), new TextDecoder().decode(await readBody(request, MAX_BODY_BYTES)));
    const server = createServer({ hub, user });
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    response.once("close", () => server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response, body);
  };
}
