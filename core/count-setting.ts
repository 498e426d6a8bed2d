import { z } from "zod";

/** A setting that is a whole number above zero. */
export const count = z.coerce.number().int().positive();
