import { placeAttachments } from "../attachments/place-attachments.ts";
import { describeComputer } from "../computers/computer-workspace.ts";
import type { Computer } from "../computers/tables.ts";
import { loadInstructions } from "../instructions/instructions.ts";
import { openMcpTools } from "../mcp/mcp-tools.ts";
import type { Entry, ToolResultBody } from "../threads/entry.ts";
import { unlessAborted } from "../unless-aborted.ts";
import { markAsData } from "./mark-as-data.ts";
import type { Model, Prompt, ToolCall } from "./models.ts";
import { CHARACTERS_PER_TOKEN, visibleEntries } from "./prompt.ts";
import { type Attempt, runTools } from "./run-tools.ts";
import { systemPrompt } from "./system-prompt.ts";
import { declareTool, type ToolContext } from "./tool.ts";
import type { TurnControl } from "./turn-control.ts";
import type { TurnSetting } from "./turn-setting.ts";
import type { Workspace } from "./workspace.ts";

const MAX_RESULT_CHARACTERS = 30_000;
/** The share of the model's window that one step's results may fill. */
const RESULTS_SHARE = 0.2;

/** What a turn's model is told it can do, and the doing of it. */
export interface Toolbox {
  /** The start of every prompt of the turn. */
  preamble: Omit<Prompt, "messages">;
  /** Answers the calls of an assistant entry. */
  use(entry: Entry, calls: ToolCall[], attempt: Attempt): Promise<ToolResultBody[]>;
}

export interface Turn {
  setting: TurnSetting;
  model: Model;
  /** Set if the thread works in a person's own folder. */
  computer: Computer | undefined;
  control: TurnControl;
  /** The turn's view of the transcript, which grows as steps commit. */
  entries: Entry[];
}

export async function openToolbox(
  { setting, model, computer, control, entries }: Turn,
  workspace: Workspace,
  resources: DisposableStack,
): Promise<Toolbox> {
  const { hub, thread, masker } = setting;
  const { handedOver } = control;
  const opening = Promise.all([
    loadInstructions(setting, control.stopped),
    openMcpTools(setting, () => workspace.machine(), control.interrupted, resources),
  ]);
  const [instructions, mcpTools] = await unlessAborted(opening, handedOver);
  const tools = [...hub.tools.filter((tool) => tool.isOffered?.(setting) ?? true), ...instructions.tools, ...mcpTools];
  const placed = new Map<string, Promise<unknown>>();

  async function addNestedInstructions(calls: ToolCall[], results: ToolResultBody[]): Promise<void> {
    const isKnown = (id: string) =>
      [...visibleEntries(entries), ...results].some(
        (entry) => entry.type === "tool_result" && entry.instructions?.includes(id),
      );
    for (const [index, result] of results.entries()) {
      const { path, command } = calls[index]?.arguments ?? {};
      const touched = await instructions.findTouched(String(path ?? command ?? ""), isKnown);
      if (touched.size === 0) continue;
      result.instructions = [...touched.keys()];
      result.content.push({ type: "text", text: masker.mask([...touched.values()].join("\n")) });
    }
  }

  async function use({ seq, at }: Entry, calls: ToolCall[], attempt: Attempt): Promise<ToolResultBody[]> {
    const { interrupted } = control;
    const share = (model.contextTokens * RESULTS_SHARE * CHARACTERS_PER_TOKEN) / calls.length;
    const readyMachine = async () =>
      placeAttachments(
        hub,
        await workspace.machine(JSON.stringify(calls.map((call) => call.arguments))),
        entries,
        placed,
      );
    const context: ToolContext = {
      ...setting,
      folder: computer?.folder,
      // A restored database repeats a seq, while the machine still has the record of its first use.
      callId: `${thread.code}-${seq}-${at.getTime().toString(36)}`,
      interrupted,
      handedOver,
      maxCharacters: Math.floor(Math.min(MAX_RESULT_CHARACTERS, share)),
      isPersonsTurn: thread.turnAskerId !== null && thread.turnAskerId === thread.askerId,
      // A resumed command may still be running, and only its machine can end it.
      machine: () =>
        unlessAborted(readyMachine(), attempt === "first" ? AbortSignal.any([interrupted, handedOver]) : handedOver),
    };
    const results = await runTools(tools, calls, context, attempt);
    await addNestedInstructions(calls, results);
    const news = workspace.takeNews().join("\n");
    if (news) results[0]?.content.push({ type: "text", text: markAsData("machine setup", null, news) });
    return results;
  }

  return {
    preamble: {
      systemPrompt: masker.mask(
        systemPrompt(setting, [
          ...setting.promptSections,
          ...(computer ? [describeComputer(computer)] : []),
          ...instructions.promptSections,
        ]),
      ),
      tools: tools.map(declareTool),
    },
    use,
  };
}
