import { z } from "zod";
import { MACHINE_SIZES, type MachineSize } from "./sizes.ts";

export const PHASES = ["initialize", "update_after_checkout", "startup"] as const;
export type Phase = (typeof PHASES)[number];

export const DEFAULT_TIMEOUT_SECONDS: Record<Phase, number> = {
  initialize: 1800,
  update_after_checkout: 600,
  startup: 300,
};

/** Linux takes no argument over 128 KiB, and a character may need four bytes. */
const MAX_SCRIPT_CHARACTERS = 30_000;
const MAX_COMMANDS = 50;

export const scriptInput = z
  .string()
  .max(MAX_SCRIPT_CHARACTERS)
  .overwrite((script) => script.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"));

const phase = z.strictObject(
  { script: scriptInput, timeoutSeconds: z.int().min(60).max(3600).optional() },
  { error: ({ code }) => (code === "invalid_type" ? "must have its script under the key script" : undefined) },
);

export const repositorySetup = z.strictObject({
  initialize: phase.optional().describe("Once per clone: install everything. Snapshots hold its result"),
  update_after_checkout: phase.optional().describe("When an existing checkout has moved to newer commits"),
  startup: phase.optional().describe("Each time the machine starts or wakes"),
  commands: z
    .record(z.string().regex(/^\w[\w:.-]{0,63}$/, "must be one word, such as test or build:web"), scriptInput)
    .refine((commands) => Object.keys(commands).length <= MAX_COMMANDS, `may have ${MAX_COMMANDS} entries at most`)
    .optional()
    .describe("Scripts by name, such as test or build. They never run by themselves"),
});

export const machineSize = z.enum(MACHINE_SIZES);

export type RepositorySetup = z.infer<typeof repositorySetup>;

export interface Setup {
  machineSize: MachineSize;
  /** By full name. */
  repositories: Record<string, RepositorySetup>;
}

/** As in a CI step, the first command that fails ends the script. Sharing a line keeps line numbers right. */
export const stoppingAtErrors = (script: string): string => `set -e; ${script}`;
