import type { AssistantMessage, ToolContent } from "../agent/models.ts";
import type { Address } from "../outbox/outgoing.ts";

export const DELIVERY_MODES = ["steer", "queue", "interrupt"] as const;
export type DeliveryMode = (typeof DELIVERY_MODES)[number];
/** Context is read along with whatever else is read, and starts nothing. */
export type MessageMode = DeliveryMode | "context";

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
}

export interface ToolResultBody {
  type: "tool_result";
  toolCallId: string;
  toolName: string;
  content: ToolContent[];
  isError: boolean;
  /** The hub's own record of a command. */
  exitCode?: number | null;
}

export type EntryBody =
  | { type: "turn_started" }
  | MessageBody
  | { type: "assistant"; message: AssistantMessage }
  | ToolResultBody
  /** The summary stands in for everything before `keptFrom`. */
  | { type: "compaction"; summary: string; keptFrom: number; usage: AssistantMessage["usage"] }
  | { type: "warning"; text: string }
  | { type: "pull_request"; repository: string; number: number; url: string }
  | { type: "turn_ended"; outcome: TurnOutcome; text: string };

export type Entry = EntryBody & { seq: number; at: Date };
