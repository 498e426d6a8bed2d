import { Hono } from "hono";
import type { Faults } from "../faults.ts";
import { createRateLimit } from "../rate-limit.ts";
import { chatMethods, type Echoes } from "./chat-methods.ts";
import { fileHost, fileMethods } from "./files.ts";
import { readingMethods } from "./reading-methods.ts";
import type { Workspace } from "./workspace.ts";

export type Arguments = Record<string, string | undefined>;
export type Methods = Record<string, (args: Arguments, origin: string) => Record<string, unknown>>;

export interface WebApiOptions extends Echoes {
  token: string;
  appToken: string;
  socketPath: string;
  hasRateLimits: boolean;
  faults: Faults;
}

export function webApi(workspace: Workspace, options: WebApiOptions): Hono {
  const methods: Methods = {
    ...readingMethods(workspace),
    ...chatMethods(workspace, options),
    ...fileMethods(workspace, options),
    "apps.connections.open": (_, origin) => ({ url: origin.replace("http", "ws") + options.socketPath }),
  };
  // Slack's tiers, and about one post a second in a channel with room for a burst.
  const limits: Record<string, (key: string) => number> = {
    "chat.postMessage": createRateLimit(5, 5000),
    "chat.update": createRateLimit(50, 60_000),
    "chat.delete": createRateLimit(50, 60_000),
    "chat.postEphemeral": createRateLimit(100, 60_000),
    "conversations.history": createRateLimit(50, 60_000),
    "conversations.info": createRateLimit(50, 60_000),
    "conversations.replies": createRateLimit(50, 60_000),
    "reactions.add": createRateLimit(50, 60_000),
    "users.info": createRateLimit(100, 60_000),
  };
  return new Hono()
    .use(options.faults.middleware)
    .route("/", fileHost(workspace, options.token))
    .post("/api/:method", async (context) => {
      const name = context.req.param("method");
      const args: Arguments = Object.fromEntries(new URLSearchParams(await context.req.text()));
      const waitSeconds =
        options.hasRateLimits && limits[name]?.(name === "chat.postMessage" ? String(args.channel) : "");
      if (waitSeconds)
        return context.json({ ok: false, error: "ratelimited" }, 429, { "retry-after": String(waitSeconds) });
      const token = name === "apps.connections.open" ? options.appToken : options.token;
      const answer =
        context.req.header("authorization") === `Bearer ${token}`
          ? (methods[name]?.(args, new URL(context.req.url).origin) ?? { error: "unknown_method" })
          : { error: "invalid_auth" };
      return context.json({ ok: !("error" in answer), ...answer });
    });
}
