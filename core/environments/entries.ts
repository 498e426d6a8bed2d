import type { Phase } from "./setup.ts";
import type { MachineSize } from "./sizes.ts";

export type SetupStep = "clone" | "fetch" | Phase;

export type SetupEntry =
  | { type: "setup_started"; repository: string; phase: SetupStep }
  | { type: "setup_output"; repository: string; phase: SetupStep; text: string }
  | {
      type: "setup_ended";
      repository: string;
      phase: SetupStep;
      outcome: "succeeded" | "failed" | "timed_out";
      exitCode: number | null;
      durationMs: number;
    };

/** What a thread's timeline shows of its machine. The model sees none of these. */
export type EnvironmentEntry =
  | SetupEntry
  /** `reason` says why no snapshot served. */
  | { type: "machine_created"; size: MachineSize; fromSnapshot: boolean; reason?: string; toolCaches: string[] }
  | { type: "service_died"; service: string; exitCode: number | null; signal: string | null; log: string }
  | { type: "tool_cache_saved"; path: string; bytes: number }
  | { type: "tool_cache_skipped"; path: string; reason: string }
  | { type: "confirmation"; confirmationId: string; summary: string; state: "pending" | "approved" | "declined" };
