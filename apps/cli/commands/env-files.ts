import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";

/** A file, or standard input for "-". Another encoding is refused, since a secret that is misread cannot be checked. */
export async function readTextFile(path: string): Promise<string> {
  const bytes = await (path === "-" ? buffer(process.stdin) : readFile(path));
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${path === "-" ? "The input" : path} is not text in UTF-8. Save it as that.`);
  }
}
