import { existsSync } from "node:fs";
import { type Document, isMap, parseDocument } from "yaml";
import type { HubAddress } from "../hub-client.ts";
import { usualProject } from "../usual-project.ts";
import { readTextFile, USUAL_FILE } from "./env-files.ts";

export async function readSetupFile(file: string): Promise<Document> {
  const text = await readTextFile(file);
  // They come with text that is copied from a web page, and look like spaces. A script may mean one, so it stays.
  const line = text.split("\n").findIndex((written) => written.includes("\u00a0")) + 1;
  if (line) console.error(`Line ${line} has a no-break space, which neither YAML nor the shell takes for a space.`);
  const document = parseDocument(text, { merge: true });
  const fault = document.errors[0]?.message ?? (isMap(document.contents) ? undefined : "it holds no setup");
  if (fault) throw new Error(`${file} cannot be read: ${fault}`);
  return document;
}

/** A key with nothing after it, as when its last line has been deleted, counts as empty. */
export function contentOf(document: Document): Record<string, unknown> {
  return JSON.parse(JSON.stringify(document.toJS()), (_, value) => value ?? undefined);
}

/** The project that was named, else the one whose setup was pulled to `file`, else the usual one. */
export async function chooseProject(hub: HubAddress, named: string | undefined, file = USUAL_FILE): Promise<string> {
  if (named) return named;
  const pulled = existsSync(file) ? parseDocument(await readTextFile(file)).get("projectId") : undefined;
  return pulled?.toString() ?? usualProject(hub);
}
