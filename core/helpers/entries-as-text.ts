import { textOf, toolCallsOf } from "../agent/messages.ts";
import { cutMiddle } from "../cut-middle.ts";
import type { Entry } from "../threads/entry.ts";

export const PAGE_ENTRIES = 300;
const SHOWN_TOOL_CHARACTERS = 400;

function toLines(entry: Entry, toolCharacters: number): string[] {
  const line = (who: string, said: string) => (said ? [`#${entry.seq} ${who}: ${said}`] : []);
  switch (entry.type) {
    case "message":
      return line(entry.author || entry.source, entry.text);
    case "assistant":
      return [
        ...line("agent", textOf(entry.message.content)),
        ...toolCallsOf(entry.message).flatMap((call) =>
          line(call.name, cutMiddle(JSON.stringify(call.arguments), toolCharacters)),
        ),
      ];
    case "tool_result":
      return line("result", cutMiddle(textOf(entry.content), toolCharacters));
    case "continued_from":
      return line("rouse", `Goes on from #${entry.upTo} of ${entry.code}.`);
    case "turn_ended":
      return entry.outcome === "finished" ? [] : line("rouse", `The turn ${entry.outcome}. ${entry.text}`);
    default:
      return [];
  }
}

/** As many as fit, with tool calls and results cut short. */
export function asPage(entries: Entry[], maxCharacters: number): string {
  let shown = "";
  for (const [index, entry] of entries.entries()) {
    const lines = toLines(entry, SHOWN_TOOL_CHARACTERS)
      .map((line) => `${cutMiddle(line, maxCharacters / 2)}\n`)
      .join("");
    if (index === PAGE_ENTRIES || (shown && shown.length + lines.length > maxCharacters))
      return `${shown}[There is more. Go on with after: ${entry.seq - 1}.]`;
    shown += lines;
  }
  return shown || "Nothing.";
}

export function asDocument(entries: Entry[]): string {
  return entries.flatMap((entry) => toLines(entry, Number.POSITIVE_INFINITY)).join("\n\n");
}
