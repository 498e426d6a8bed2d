import type { IncomingMessage, ServerResponse } from "node:http";
import { ORPCError, ValidationError } from "@orpc/server";
import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import { isDatabaseFailure } from "../../core/store/database.ts";

/** What a caller is told of an error. One that nobody expected is logged, and described to no one. */
export function toApiError(hub: Hub, error: unknown): ORPCError<string, unknown> {
  if (error instanceof Refusal) return new ORPCError(error.code, { message: hub.masker.mask(error.message) });
  if (error instanceof ORPCError && error.status < 500) {
    const message = error.cause instanceof ValidationError ? z.prettifyError(error.cause) : error.message;
    return new ORPCError(error.code, { status: error.status, message: hub.masker.mask(message) });
  }
  hub.log.error({ err: error }, "A request failed");
  if (error instanceof ORPCError && error.status === 503) return error;
  if (isDatabaseFailure(error))
    return new ORPCError("SERVICE_UNAVAILABLE", { message: "The hub cannot reach its database. Try again." });
  return new ORPCError("INTERNAL_SERVER_ERROR", { message: "The hub failed; its log has the cause." });
}

export function bearerToken({ headers }: IncomingMessage): string | undefined {
  return /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
}

export const nothingHere = (): Refusal => new Refusal("NOT_FOUND", "There is nothing at this path.");

export function sendJson(response: ServerResponse, status: number, json: string): void {
  response
    .writeHead(status, { "content-type": "application/json", "content-length": Buffer.byteLength(json) })
    .end(json);
}
