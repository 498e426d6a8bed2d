import type { ThreadDescription } from "../../../core/threads/describe-threads.ts";
import type { Entry, SendMode } from "../../../core/threads/entry.ts";
import type { LiveText } from "../../../core/threads/follow-thread.ts";
import { followTurn } from "../follow-turn.ts";
import { call, findHub, type HubAddress } from "../hub-client.ts";
import { createThreadPrinter, printable } from "../print-thread.ts";
import { readTextFile } from "./env-files.ts";

interface Output {
  json?: boolean;
}

const printJson = (value: unknown): void => console.log(JSON.stringify(value, null, 2));
const oneLine = (text: string): string => printable(text).replace(/\s+/g, " ");

async function readTranscript(hub: HubAddress, threadId: string, after: number): Promise<Entry[]> {
  const { events } = await call(hub, "threads.events", { threadId, after, limit: 5000 });
  const last = events.at(-1);
  return last ? [...events, ...(await readTranscript(hub, threadId, last.seq))] : [];
}

function heading({ code, title, status, owner, dollars, waitingOn, pullRequests }: ThreadDescription): string {
  const lines = [
    `${code} ${title}`,
    `${status}, started by ${owner.name}, $${dollars.toFixed(2)}`,
    ...waitingOn.map(({ label }) => label),
    ...pullRequests.map(({ url }) => url),
  ];
  return `${lines.map(oneLine).join("\n")}\n`;
}

export async function list(options: Output & { project?: string; archived?: boolean; limit: number }): Promise<void> {
  const { project: projectId, archived = false, limit, json } = options;
  const page = await call(findHub(process.env), "threads.list", { projectId, archived, limit });
  if (json) return printJson(page);
  if (page.threads.length === 0) return console.error('No threads. Start one with: rouse run "TASK"');
  const width = Math.max(...page.threads.map(({ code }) => code.length));
  for (const { code, status, title } of page.threads)
    console.log(`${code.padEnd(width)}  ${status.padEnd(7)}  ${oneLine(title)}`);
}

export async function show(threadId: string, { json }: Output): Promise<void> {
  const hub = findHub(process.env);
  const thread = await call(hub, "threads.inspect", { threadId });
  const events = await readTranscript(hub, threadId, 0);
  if (json) return printJson({ ...thread, events });
  console.log(heading(thread));
  events.forEach(createThreadPrinter());
}

/** With --json, prints one entry to a line. */
export async function follow(threadId: string, { json, after }: Output & { after: number }): Promise<void> {
  const hub = findHub(process.env);
  const printText = createThreadPrinter();
  let seen = after;
  const print = (event: Entry | LiveText) => {
    if (event.type !== "text") seen = event.seq;
    if (!json) printText(event);
    else if (event.type !== "text") console.log(JSON.stringify(event));
  };
  for (;;) {
    // The status is read second: a turn that is open then has not ended in what was printed.
    (await readTranscript(hub, threadId, seen)).forEach(print);
    const { status, lastSeq } = await call(hub, "threads.inspect", { threadId });
    if (status === "working" || status === "queued") await followTurn(hub, threadId, seen, print);
    else if (lastSeq <= seen) {
      if (status === "failed") process.exitCode = 1;
      return;
    }
  }
}

export async function message(
  threadId: string,
  given: string,
  { json, delivery }: Output & { delivery: SendMode },
): Promise<void> {
  const text = given === "-" ? await readTextFile(given) : given;
  const sent = await call(findHub(process.env), "threads.continue", { threadId, text, delivery });
  if (json) printJson(sent);
  else console.log(`Sent to ${oneLine(threadId.toUpperCase())}.`);
}

export async function stop(threadId: string, { json }: Output): Promise<void> {
  const stopped = await call(findHub(process.env), "threads.stop", { threadId });
  if (json) printJson(stopped);
  else console.log(`Stopped ${oneLine(threadId.toUpperCase())}.`);
}
