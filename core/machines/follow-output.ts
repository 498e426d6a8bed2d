import { StringDecoder } from "node:string_decoder";
import { stripVTControlCharacters } from "node:util";
import type { Masker } from "../secrets/masker.ts";
import { within } from "../within.ts";
import { type CommandResult, recordPath } from "./commands.ts";
import { type OpenShell, runScript } from "./shell.ts";

const LOOK_EVERY_MS = 500;
const MAX_STREAMED_BYTES = 256 * 1024;

/** Passes on a command's output, masked and in whole lines, for as long as `running` lasts. */
export async function followOutput<Result extends CommandResult>(
  openShell: OpenShell,
  id: string,
  running: Promise<Result>,
  masker: Masker,
  onText: (text: string) => void,
): Promise<Result> {
  const decoder = new StringDecoder();
  const masking = masker.stream();
  const clean = (text: string) => masking.write(stripVTControlCharacters(text).replaceAll("\0", ""));
  let offset = 0;
  let unfinishedLine = "";

  async function readOn(): Promise<string> {
    if (offset >= MAX_STREAMED_BYTES) return "";
    const script = `tail -c +${offset + 1} ${recordPath(id)}.out 2>/dev/null | head -c ${MAX_STREAMED_BYTES - offset}`;
    const { output } = await runScript(openShell, script).catch(() => ({ output: Buffer.alloc(0) }));
    offset += output.length;
    const text = unfinishedLine + decoder.write(output);
    const cut = Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1;
    unfinishedLine = text.slice(cut);
    return clean(text.slice(0, cut));
  }

  for (;;) {
    const result = await within(LOOK_EVERY_MS, running);
    let text = !result || result.totalBytes > offset ? await readOn() : "";
    // What is held back at a cut may be the start of a secret.
    if (result && result.totalBytes > MAX_STREAMED_BYTES) text += `\n[The rest is in ${result.outputPath}]\n`;
    else if (result) text += clean(unfinishedLine) + masking.end();
    if (text) onText(text);
    if (result) return result;
  }
}
