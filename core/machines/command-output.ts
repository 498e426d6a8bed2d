import { stripVTControlCharacters } from "node:util";
import { cutMiddle } from "../cut-middle.ts";
import type { Masker } from "../secrets/masker.ts";
import { storableText } from "../secrets/storable.ts";
import type { CommandResult } from "./commands.ts";

/** More than the longest secret in its longest form. */
const EDGE_CHARACTERS = 64 * 1024;

/** A command's output as it may be shown. Masking comes before cutting, since half a secret is not recognized. */
export function describeCommandOutput(masker: Masker, result: CommandResult, maxCharacters: number): string {
  const clean = (text: string) => storableText(masker, stripVTControlCharacters(text));
  const note = `all ${result.totalBytes} bytes are in ${result.outputPath}`;
  if (result.tail === undefined) return cutMiddle(clean(result.head), maxCharacters, note);
  const ends = `${clean(result.head).slice(0, -EDGE_CHARACTERS)}\n[…]\n${clean(result.tail).slice(EDGE_CHARACTERS)}`;
  return cutMiddle(ends, maxCharacters, note);
}
