import ipaddr from "ipaddr.js";
import { z } from "zod";
import { count } from "./count-setting.ts";
import { environmentSettings } from "./environments/settings.ts";
import { Refusal } from "./errors.ts";
import { operatingSettings } from "./hosts/settings.ts";
import { driverSettings } from "./machines/containers/settings.ts";

const httpUrl = z.url({ protocol: /^https?$/ }).transform((url) => url.replace(/\/+$/, ""));
const ranges = z
  .string()
  .transform((list) => list.split(/[\s,]+/).filter(Boolean))
  .pipe(z.array(z.string().refine((range) => ipaddr.IPv4.isValidCIDR(range), "must be ranges such as 10.1.0.0/16")));

export const secretKey = z.string().regex(/^[0-9a-f]{64}$/i, "must be 64 hex digits (openssl rand -hex 32)");

const variables = z.object({
  PORT: z.coerce.number().int().min(0).max(65_535).default(3000),
  HOST: z.string().default("127.0.0.1"),
  ROUSE_URL: httpUrl.optional(),
  ROUSE_TOKEN: z.string().optional(),
  ROUSE_SECRET_KEY: secretKey.optional(),
  ROUSE_HANDLE: z
    .string()
    .regex(/^@?[\w-]+$/, "must be one word")
    .transform((handle) => handle.replace("@", ""))
    .default("capy"),
  ROUSE_LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
  ROUSE_MODEL: z
    .string()
    .regex(/^[^/]+\/.+/, "must be provider/model, such as anthropic/claude-sonnet-4-6")
    .optional(),
  ROUSE_MODEL_CONTEXT_TOKENS: count.min(8000).optional(),
  ROUSE_REASONING: z.enum(["off", "low", "medium", "high"]).default("medium"),
  ...driverSettings,
  ROUSE_MACHINE_IDLE_SECONDS: count.default(600),
  ROUSE_ALLOWED_RANGES: ranges.default([]),
  ROUSE_MAX_TURNS: count.default(50),
  ROUSE_GUARD_WAKES: count.default(25),
  ROUSE_GUARD_DOLLARS: z.coerce.number().positive().default(20),
  ROUSE_GUARD_TOKENS: count.default(20_000_000),
  ROUSE_LEASE_SECONDS: z.coerce.number().min(0.5).default(8),
  ...environmentSettings,
  ...operatingSettings,
  DATABASE_URL: z.url({ protocol: /^postgres(ql)?$/, error: "must be a postgres:// URL" }).optional(),
  REDIS_URL: z.url({ protocol: /^rediss?$/, error: "must be a redis:// URL" }).optional(),
  ANTHROPIC_BASE_URL: httpUrl.optional(),
  OPENAI_BASE_URL: httpUrl.optional(),
});

export type Environment = Record<string, string | undefined>;
export type Config = z.infer<typeof variables>;

/** Checks environment variables against a schema. An empty one counts as unset. */
export function readVariables<Schema extends z.ZodType>(schema: Schema, env: Environment): z.infer<Schema> {
  const present = Object.entries(env).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : []));
  const parsed = schema.safeParse(Object.fromEntries(present), {
    error: (issue) => (issue.input === undefined ? "is not set" : undefined),
  });
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map((issue) => `${String(issue.path[0])}: ${issue.message}`);
  throw new Refusal("BAD_REQUEST", `Check the settings, in the environment or in .env:\n  ${faults.join("\n  ")}`);
}

export function readConfig(env: Environment): Config {
  return readVariables(variables, env);
}
