import { z } from "zod";
import { BUILD_STATUSES } from "../../../core/environments/build-columns.ts";

/** Enough for the cause of a failure, and little enough for a model to read. */
export const logCharacters = z
  .int()
  .min(0)
  .max(200_000)
  .default(20_000)
  .describe("How much of the end of the log to give");

export const buildFields = {
  id: z.string(),
  status: z.enum(BUILD_STATUSES),
  error: z.string().nullable(),
  createdAt: z.date(),
  finishedAt: z.date().nullable(),
};

export const endOf = (log: string, characters: number): string => log.slice(Math.max(0, log.length - characters));
