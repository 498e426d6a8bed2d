import { styleText } from "node:util";
import { callSubject } from "../../core/agent/call-subject.ts";
import type { Entry } from "../../core/threads/entry.ts";
import type { LiveText } from "../../core/threads/follow-thread.ts";

const SHOWN_LINES = 8;

/** Without control characters, so that nothing a command printed can steer the terminal. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "");

function indented(text: string): string {
  const lines = printable(text).trimEnd().split("\n");
  const shown =
    lines.length > SHOWN_LINES ? [`… ${lines.length - SHOWN_LINES} more lines`, ...lines.slice(-SHOWN_LINES)] : lines;
  return shown.map((line) => `  ${line.slice(0, 200)}`).join("\n");
}

function describe(entry: Entry): string[] {
  switch (entry.type) {
    case "message":
      return [styleText("cyan", printable(`${entry.author ?? entry.source} (${entry.mode}): ${entry.text}`))];
    case "assistant":
      return entry.message.content.flatMap((block) => {
        if (block.type !== "toolCall") return [];
        return [styleText("bold", printable(`→ ${block.name} ${callSubject(block.arguments)}`))];
      });
    case "tool_result":
      return entry.content.map((block) =>
        styleText(entry.isError ? "red" : "dim", indented(block.type === "text" ? block.text : "[image]")),
      );
    case "setup_started":
      return [styleText("dim", printable(`Setting up ${entry.repository}: ${entry.phase}`))];
    case "warning":
      return [styleText("yellow", printable(`Warning: ${entry.text}`))];
    case "pull_request":
      return [styleText("green", printable(`Pull request: ${entry.url}`))];
    case "turn_ended":
      return entry.outcome === "finished"
        ? []
        : [styleText("red", printable(`The turn ${entry.outcome}. ${entry.text}`))];
    default:
      return [];
  }
}

/** Prints a followed thread. An answer that has been streamed is not printed again. */
export function createThreadPrinter(): (event: Entry | LiveText) => void {
  let streamed = "";
  return (event) => {
    if (event.type === "text") {
      streamed += event.text;
      process.stdout.write(printable(event.text));
      return;
    }
    if (event.type === "assistant") {
      const whole = event.message.content.map((block) => (block.type === "text" ? block.text : "")).join("");
      if (whole || streamed)
        console.log(printable(whole.startsWith(streamed) ? whole.slice(streamed.length) : `\n${whole}`));
      streamed = "";
    }
    // A machine is set up while the answer streams.
    for (const line of describe(event)) console.log(streamed ? `\n${line}` : line);
  };
}
