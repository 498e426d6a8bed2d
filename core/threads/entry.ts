import type { AssistantMessage, ToolContent } from "../agent/models.ts";
import type { Attachment } from "../attachments/tables.ts";
import type { EnvironmentEntry } from "../environments/entries.ts";
import type { Address } from "../outbox/outgoing.ts";
import type { PullRequestEntry } from "../pull-requests/entries.ts";

export const SEND_MODES = ["steer", "queue", "interrupt"] as const;
export type SendMode = (typeof SEND_MODES)[number];
/** Context is read along with whatever else is read, and starts nothing. */
export type MessageMode = SendMode | "context";

export type TurnOutcome = "finished" | "stopped" | "failed" | "paused";

export interface MessageBody {
  type: "message";
  messageId: string;
  mode: MessageMode;
  source: string;
  userId: string | null;
  author: string | null;
  text: string;
  replyTo: Address | null;
  isInstruction?: boolean;
  attachments?: Attachment[];
  /** The attachments that the model is shown. */
  images?: ToolContent[];
}

export interface ToolResultBody {
  type: "tool_result";
  toolCallId: string;
  toolName: string;
  content: ToolContent[];
  isError: boolean;
  /** The hub's own record of a command. */
  exitCode?: number | null;
  /** The nested instruction files that came with it. */
  instructions?: string[];
}

export type EntryBody =
  | { type: "turn_started" }
  | MessageBody
  | { type: "assistant"; message: AssistantMessage }
  | ToolResultBody
  /** The summary stands in for everything before `keptFrom`. */
  | { type: "compaction"; summary: string; keptFrom: number; usage: AssistantMessage["usage"] }
  | { type: "warning"; text: string; hidesImages?: true }
  /** In place of what comes before it, the model sees that thread's transcript up to `upTo`: a fork, or an edit. */
  | { type: "continued_from"; threadId: string; code: string; upTo: number; isSummarized?: boolean }
  | { type: "file"; attachment: Attachment }
  | EnvironmentEntry
  | PullRequestEntry
  | { type: "turn_ended"; outcome: TurnOutcome; text: string };

export type Entry = EntryBody & { seq: number; at: Date };

/** What the model calls among these entries used. */
export function usagesIn(bodies: EntryBody[]): AssistantMessage["usage"][] {
  return bodies.flatMap((body) => {
    if (body.type === "assistant") return [body.message.usage];
    return body.type === "compaction" ? [body.usage] : [];
  });
}
