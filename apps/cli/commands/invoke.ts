import { callWithJson, findHub } from "../hub-client.ts";

async function readInput(given: string): Promise<string> {
  if (given !== "-" && !given.startsWith("@")) return given;
  return (await import("./env-files.ts")).readTextFile(given.replace(/^@/, ""));
}

export async function invoke(operation: string, { input = "{}" }: { input?: string }): Promise<void> {
  const json = await readInput(input);
  try {
    JSON.parse(json);
  } catch (error) {
    // The parser's own message quotes the input, which may hold a secret.
    const where = / \(line \d+ column \d+\)/.exec(String(error))?.[0] ?? "";
    throw new Error(`The input is not JSON${where}. JSON has double quotes, no comments and no trailing commas.`);
  }
  console.log(JSON.stringify(await callWithJson(findHub(process.env), operation, json), null, 2));
}
