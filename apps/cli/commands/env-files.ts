import { readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { decodeText } from "../../../bin/text.mjs";

export const USUAL_FILE = "rouse-env.yaml";

/** A file, or standard input for "-". */
export async function readTextFile(path: string): Promise<string> {
  return path === "-" ? decodeText(await buffer(process.stdin), "The input") : decodeText(readFileSync(path), path);
}
