import { stripVTControlCharacters } from "node:util";
import { cutMiddle } from "../cut-middle.ts";
import type { Masker } from "../secrets/masker.ts";
import { storableText } from "../secrets/storable.ts";
import type { CommandResult } from "./commands.ts";

/** For what a cut leaves of an escape code or of a character. */
const DEBRIS_CHARACTERS = 256;

/** Leaves out as much of a text's start as could be part of a secret. As in masking, line breaks do not count. */
function dropCutEdge(masker: Masker, text: string): string {
  let left = masker.forms().reduce((longest, form) => Math.max(longest, form.length), 0) + DEBRIS_CHARACTERS;
  let end = 0;
  for (; left > 0 && end < text.length; end++) if (text[end] !== "\n" && text[end] !== "\r") left--;
  return text.slice(end).toWellFormed();
}

const reverse = (text: string): string => [...text].reverse().join("");

/** A command's output as it may be shown. Masking comes before cutting, since half a secret is not recognized. */
export function describeCommandOutput(masker: Masker, result: CommandResult, maxCharacters: number): string {
  const clean = (text: string) => storableText(masker, stripVTControlCharacters(text));
  const note = `all ${result.totalBytes} bytes are in ${result.outputPath}`;
  if (result.tail === undefined) return cutMiddle(clean(result.head), maxCharacters, note);
  const head = reverse(dropCutEdge(masker, reverse(clean(result.head))));
  return cutMiddle(`${head}\n[… ${note} …]\n${dropCutEdge(masker, clean(result.tail))}`, maxCharacters, note);
}

/** The same, but only its end, which is where a failure says why. */
export function outputEnd(masker: Masker, result: CommandResult, maxCharacters: number): string {
  return describeCommandOutput(masker, result, Number.POSITIVE_INFINITY).trimEnd().slice(-maxCharacters);
}
