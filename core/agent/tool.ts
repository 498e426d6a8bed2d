import { z } from "zod";
import type { RunningMachine } from "../machines/running-machine.ts";
import type { ToolContent } from "./models.ts";
import type { TurnSetting } from "./turn-setting.ts";

export interface ToolContext extends TurnSetting {
  /** Set on a person's own computer: the folder that they offered. */
  folder: string | undefined;
  /** Names this call, the same after a crash. Models reuse their own ids. */
  callId: string;
  /** A person interrupted or stopped the agent: end the work, and report what there is. */
  interrupted: AbortSignal;
  /** The turn is passing to another worker: stop waiting, and leave running what runs. */
  handedOver: AbortSignal;
  /** The most text that a result may hold. */
  maxCharacters: number;
  /** Whether this turn has read a person's message, and nobody else's agent or automation has written since. */
  isPersonsTurn: boolean;
  machine(): Promise<RunningMachine>;
}

export interface ToolOutput {
  content: string | ToolContent[];
  isError?: boolean;
  exitCode?: number | null;
}

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** The JSON Schema that the model is given, if not that of `input`. */
  parameters?: object;
  /** Waits for the calls before it in a step, and holds back those after it. */
  runsAlone?: boolean;
  /** Has the same effect however often it runs, so after a crash it is simply run again. */
  isRepeatable?: boolean;
  /** Unset: every thread has it. */
  isOffered?(setting: TurnSetting): boolean;
  run(input: Input, context: ToolContext): Promise<ToolOutput>;
  /** Finds out, after a crash, how the call ended, without doing it again. */
  recover?(input: Input, context: ToolContext): Promise<ToolOutput>;
}

export const defineTool = <Input>(tool: Tool<Input>): Tool<Input> => tool;

export const isOrdinary = ({ thread }: TurnSetting): boolean => thread.trust === "ordinary";

export const OUTCOME_UNKNOWN: ToolOutput = {
  content:
    "The hub restarted during this call, so its outcome is unknown: it may have run fully, in part or not at all. Check before you repeat it.",
  isError: true,
};

export const repositoryField = z.string().optional().describe("owner/repo; may be left out where the project has one");

const schemas = new WeakMap<Tool, object>();

/** A tool as the model is told of it. */
export function declareTool(tool: Tool): { name: string; description: string; parameters: object } {
  const parameters = tool.parameters ??
    schemas.get(tool) ?? { ...z.toJSONSchema(tool.input, { io: "input" }), $schema: undefined };
  schemas.set(tool, parameters);
  return { name: tool.name, description: tool.description, parameters };
}
