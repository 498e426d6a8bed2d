import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { Refusal } from "../../../core/errors.ts";

/** The input `base` of an operation that replaces values, in the shape in which they are read. */
export const baseOf = <Shape extends z.ZodRawShape>(values: z.ZodObject<Shape>) =>
  values
    .partial()
    .strict()
    .optional()
    .describe("The values that you read. The save is refused if one of them has been changed since");

/** Refuses an edit that would undo someone else's. Two that want the same value, as a repeated call does, agree. */
export function requireUnchanged<Base extends object>(
  subject: string,
  base: Base | undefined,
  current: Record<keyof Base, unknown>,
  wanted: Partial<Record<keyof Base, unknown>> = {},
): void {
  const overtaken = (Object.keys(base ?? {}) as (keyof Base & string)[]).filter(
    (field) => ![base?.[field], wanted[field]].some((value) => isDeepStrictEqual(value, current[field])),
  );
  if (overtaken.length === 0) return;
  const fields = overtaken.join(", ").replace(/[A-Z]/g, " $&").toLowerCase();
  const fault = `${subject} has been changed since you read it (${fields}), so nothing was saved`;
  throw new Refusal("CONFLICT", `${fault}. Read it again, and make your change on top of that.`);
}
