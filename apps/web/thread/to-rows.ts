import { type EntryBody, usagesIn } from "../../../core/threads/entry.ts";
import type { Entry, EntryOf } from "../api/threads.ts";

export interface Step {
  id: string;
  name: string;
  input: Record<string, unknown>;
  result?: EntryOf<"tool_result">;
}

export interface Setup {
  repository: string;
  phase: string;
  output: string;
  ending?: EntryOf<"setup_ended">;
}

export type Row = { seq: number } & (
  | { kind: "entry"; entry: Entry }
  | { kind: "answer"; text: string }
  | { kind: "steps"; steps: Step[] }
  | { kind: "setup"; setup: Setup }
  | { kind: "ending"; entry: EntryOf<"turn_ended">; turn?: { startedAt: string; dollars: number } }
  | { kind: "earlier"; rows: Row[] }
);

/** A transcript as people read it: a call with its result, a script with its output, and what an edit replaced put aside. */
export function toRows(entries: Entry[], threadId: string): Row[] {
  const rows: Row[] = [];
  const steps = new Map<string, Step>();
  const setups = new Map<string, Setup>();
  let turn: { startedAt: string; dollars: number } | undefined;

  function addStep(seq: number, step: Step): void {
    steps.set(step.id, step);
    const last = rows.at(-1);
    if (last?.kind === "steps") last.steps.push(step);
    else rows.push({ seq, kind: "steps", steps: [step] });
  }

  /** A call that is waiting for its machine reads better after the setup than before it. */
  function addMachineRow(row: Row): void {
    const last = rows.at(-1);
    const isWaiting = last?.kind === "steps" && last.steps.every(({ result }) => !result);
    rows.splice(isWaiting ? rows.findIndex(({ seq }) => seq === last.seq) : rows.length, 0, row);
  }

  function findSetup({
    seq,
    type,
    repository,
    phase,
  }: EntryOf<"setup_started" | "setup_output" | "setup_ended">): Setup {
    const known = setups.get(`${repository} ${phase}`);
    if (known && type !== "setup_started") return known;
    const setup = { repository, phase, output: "" };
    setups.set(`${repository} ${phase}`, setup);
    addMachineRow({ seq, kind: "setup", setup });
    return setup;
  }

  for (const entry of entries) {
    const { seq } = entry;
    for (const { cost } of usagesIn([entry as EntryBody])) if (turn) turn.dollars += cost.total;
    if (entry.type === "turn_started") turn = { startedAt: entry.at, dollars: 0 };
    else if (entry.type === "turn_ended") rows.push({ seq, kind: "ending", entry, turn });
    else if (entry.type === "assistant") {
      const { content } = entry.message;
      const text = content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n\n");
      if (text.trim()) rows.push({ seq, kind: "answer", text });
      for (const block of content)
        if (block.type === "toolCall") addStep(seq, { id: block.id, name: block.name, input: block.arguments });
    } else if (entry.type === "tool_result") {
      const step = steps.get(entry.toolCallId);
      if (step) step.result = entry;
      else addStep(seq, { id: entry.toolCallId, name: entry.toolName, input: {}, result: entry });
    } else if (entry.type === "machine_created") addMachineRow({ seq, kind: "entry", entry });
    else if (entry.type === "setup_started") findSetup(entry);
    else if (entry.type === "setup_output") findSetup(entry).output += entry.text;
    else if (entry.type === "setup_ended") findSetup(entry).ending = entry;
    else if (entry.type === "continued_from" && entry.threadId === threadId) {
      const replaced = rows.splice(rows.findLastIndex((row) => row.seq <= entry.upTo) + 1);
      rows.push({ seq, kind: "earlier", rows: replaced });
    } else rows.push({ seq, kind: "entry", entry });
  }
  return rows;
}
