import type { IncomingMessage, ServerResponse } from "node:http";
import { OpenAPIHandler } from "@orpc/openapi/node";
import { z } from "zod";
import type { User } from "../../core/access/tables.ts";
import { findTokenUser } from "../../core/access/tokens.ts";
import { SECOND_MS } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import { parseBody } from "../../core/parse-body.ts";
import type { HttpRoute } from "../../core/platform.ts";
import { Masker } from "../../core/secrets/masker.ts";
import { storable } from "../../core/secrets/storable.ts";
import { findSignedInUser } from "../auth/sessions.ts";
import { operations } from "./operations.ts";
import { limitRate } from "./rate-limit.ts";
import { readBody } from "./read-body.ts";
import { bearerToken, sendJson, toApiError } from "./route.ts";

export const API_PREFIX = "/api/v1";
export const MAX_BODY_BYTES = 4 * 2 ** 20;
const MAX_UPLOAD_BYTES = 35 * 2 ** 20;
const STREAM_RECHECK_MS = 5 * SECOND_MS;
// Input keeps its secrets, since some operations are there to store one.
const noSecrets = new Masker();

export const storableInput = <Input>(input: Input): Input => storable(noSecrets, input);

/** The caller of a request: the holder of its API token, or else whoever is signed in to the browser that sent it. */
export async function authenticate(hub: Hub, request: IncomingMessage): Promise<User> {
  const token = bearerToken(request);
  const user = token ? await findTokenUser(hub, token) : await findSignedInUser(hub, request);
  if (user) return user;
  throw new Refusal(
    "UNAUTHORIZED",
    token ? "The hub does not know that token." : "Send an API token as Authorization: Bearer TOKEN.",
  );
}

/** Cuts a stream off once the token or the session that opened it is no longer its user's. */
async function recheckStream(hub: Hub, request: IncomingMessage, response: ServerResponse, user: User): Promise<void> {
  if (!response.headersSent) return;
  const isOver = await authenticate(hub, request).then(
    ({ id }) => id !== user.id,
    (error) => error instanceof Refusal,
  );
  if (isOver) response.destroy();
}

async function generateOpenApi(): Promise<string> {
  const [{ OpenAPIGenerator }, { ZodToJsonSchemaConverter }] = await Promise.all([
    import("@orpc/openapi"),
    import("@orpc/zod/zod4"),
  ]);
  const document = await new OpenAPIGenerator({ schemaConverters: [new ZodToJsonSchemaConverter()] }).generate(
    operations,
    {
      info: { title: "Rouse", version: "1" },
      servers: [{ url: API_PREFIX }],
      security: [{ token: [] }],
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    },
  );
  return JSON.stringify(document);
}

/** POST /api/v1/OPERATION, and the OpenAPI document. */
export function operationsRoute(hub: Hub): HttpRoute {
  const handler = new OpenAPIHandler(operations, {
    clientInterceptors: [({ next }) => next().catch((error) => Promise.reject(toApiError(hub, error)))],
  });
  let openApi: Promise<string> | undefined;
  return async (request, response, name) => {
    if (name === "openapi.json") {
      openApi ??= generateOpenApi();
      return sendJson(response, 200, await openApi);
    }
    if (name === "") return void response.writeHead(302, { location: "/reference" }).end();
    const user = await authenticate(hub, request);
    limitRate(hub, user.id, response);
    if (!Object.hasOwn(operations, name))
      throw new Refusal("NOT_FOUND", `There is no operation ${name}. ${API_PREFIX}/openapi.json lists them.`);
    if (request.method !== "POST") throw new Refusal("BAD_REQUEST", "Operations are called with POST.");
    // Read here, so that a body is JSON whatever its content type says, and may be left out.
    const text = new TextDecoder().decode(
      await readBody(request, name === "attachments.upload" ? MAX_UPLOAD_BYTES : MAX_BODY_BYTES),
    );
    const body = storableInput(parseBody(z.looseObject({}), text.trim() || "{}"));
    using _recheck = setInterval(recheckStream, STREAM_RECHECK_MS, hub, request, response, user);
    await handler.handle(Object.assign(request, { body }), response, { prefix: API_PREFIX, context: { hub, user } });
  };
}
