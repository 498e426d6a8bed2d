import type { IncomingMessage } from "node:http";
import getRawBody, { type RawBodyError } from "raw-body";
import { Refusal } from "../../core/errors.ts";

export function readBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  return getRawBody(request, { limit, length: request.headers["content-length"] }).catch((error: RawBodyError) => {
    request.resume();
    if (error.type === "entity.too.large")
      throw new Refusal("PAYLOAD_TOO_LARGE", `The body is over ${limit / 2 ** 20} MiB.`);
    throw new Refusal("BAD_REQUEST", `The body could not be read: ${error.message}`);
  });
}
