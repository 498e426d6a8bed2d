import type { Masker } from "./masker.ts";

/** Text that may be stored and shown: no secret, and neither NUL nor half a character, which PostgreSQL refuses. */
export function storableText(masker: Masker, text: string): string {
  return masker.mask(text.replaceAll("\0", "").toWellFormed());
}

/** The same for every string in a JSON value. */
export function storable<Value>(masker: Masker, value: Value): Value {
  if (typeof value === "string") return storableText(masker, value) as Value;
  if (Array.isArray(value)) return value.map((item) => storable(masker, item)) as Value;
  if (value === null || typeof value !== "object" || value instanceof Date) return value;
  const fields = Object.entries(value).map(([name, field]) => [name, storable(masker, field)]);
  return Object.fromEntries(fields) as Value;
}
