import { z } from "zod";
import { Refusal } from "./errors.ts";

export function parseBody<Shape>(schema: z.ZodType<Shape>, body: string): Shape {
  try {
    return schema.parse(JSON.parse(body));
  } catch (error) {
    const fault = error instanceof z.ZodError ? `has the wrong shape:\n${z.prettifyError(error)}` : "is not JSON.";
    throw new Refusal("BAD_REQUEST", `The body ${fault}`);
  }
}
