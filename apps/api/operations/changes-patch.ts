import type { Masker } from "../../../core/secrets/masker.ts";

export const MAX_PATCH_BYTES = 2 * 2 ** 20;

/** The marks at the start of a diff's lines break up a secret of several lines, so a file with one loses its hunks. */
function maskFile(masker: Masker, file: string): string {
  const masked = masker.mask(file);
  const sides = [/^-.*\n/gm, /^\+.*\n/gm].map((other) => masked.replace(other, "").replace(/^[-+ ]/gm, ""));
  return sides.every((side) => masker.mask(side) === side) ? masked : masked.replace(/^@@.*/ms, "");
}

/** A patch that is too long loses the whole of its last file, since the cut may have fallen inside a secret. */
export function presentPatch(masker: Masker, patch: string): { patch: string; isCut: boolean } {
  const isCut = Buffer.byteLength(patch) > MAX_PATCH_BYTES;
  const files = patch.split(/^(?=diff --git )/m).slice(0, isCut ? -1 : undefined);
  return { patch: files.map((file) => maskFile(masker, file)).join(""), isCut };
}
