import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { callWithJson, findHub } from "../hub-client.ts";

async function readInput(given: string): Promise<string> {
  if (given !== "-" && !given.startsWith("@")) return given;
  return new TextDecoder().decode(await (given === "-" ? buffer(process.stdin) : readFile(given.slice(1))));
}

export async function invoke(operation: string, { input = "{}" }: { input?: string }): Promise<void> {
  const json = await readInput(input);
  try {
    JSON.parse(json);
  } catch (error) {
    // The parser's own message quotes the input, which may hold a secret.
    const where = /\(line \d+ column \d+\)/.exec(String(error))?.[0] ?? "";
    throw new Error(`The input is not JSON in UTF-8 ${where}`.trim());
  }
  console.log(JSON.stringify(await callWithJson(findHub(process.env), operation, json), null, 2));
}
