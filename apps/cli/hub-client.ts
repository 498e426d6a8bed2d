import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { InferRouterInputs, InferRouterOutputs } from "@orpc/server";
import { dataDirectory } from "../../bin/places.mjs";
import type { Operations } from "../api/operations.ts";
import { readKept } from "./data-folder.ts";

export interface HubAddress {
  url: string;
  token: string;
}

type Inputs = InferRouterInputs<Operations>;
type Outputs = InferRouterOutputs<Operations>;
type StreamItem<Name extends keyof Operations> = Outputs[Name] extends AsyncIterable<infer Item> ? Item : never;

export class HubError extends Error {
  readonly code: string;

  constructor({ code, message }: { code: string; message: string }) {
    super(message);
    this.code = code;
  }
}

/** The hub that the settings name, or else the one whose data is on this host. */
export function findHub(env: NodeJS.ProcessEnv): HubAddress {
  const data = dataDirectory(env);
  const named = env.ROUSE_URL?.trim().replace(/\/+$/, "");
  if (named && !/^https?:\/\//.test(named)) throw new Error("ROUSE_URL must begin with http:// or https://");
  const local = readKept(data, "url") ?? `http://127.0.0.1:${env.PORT?.trim() || 3000}`;
  const given = env.ROUSE_TOKEN?.trim();
  if (given) return { url: named || local, token: given };
  const token = readKept(data, "token");
  if (!token) throw new Error(`Set ROUSE_TOKEN to an API token, or start the hub first: there is none in ${data}.`);
  // ROUSE_URL may come from the .env of someone else's repository, and must not draw the admin's token.
  if (named && named !== local && named !== readKept(data, "public-url"))
    throw new Error(`Set ROUSE_TOKEN to an API token for ${named}. The one in ${data} goes to its own hub alone.`);
  return { url: local, token };
}

async function send(
  { url, token }: HubAddress,
  name: string,
  json: string,
  signal?: AbortSignal,
): Promise<IncomingMessage> {
  // Calling fetch, or importing node:http, loads all of undici: as long as the rest of a command takes.
  const { request } = process.getBuiltinModule(url.startsWith("https:") ? "node:https" : "node:http");
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const sent = request(`${url}/api/v1/${encodeURIComponent(name)}`, { method: "POST", headers, signal }).end(json);
  const [response]: IncomingMessage[] = await once(sent, "response").catch((cause) => {
    throw new Error(`No hub answers at ${url}. Start it with "rouse serve", or set ROUSE_URL`, { cause });
  });
  if (response?.statusCode === 200) return response;
  const isJson = response?.headers["content-type"]?.includes("json");
  throw response && isJson
    ? new HubError(JSON.parse(await text(response)))
    : new Error(`${url} answered ${response?.statusCode}.`);
}

export async function callWithJson(hub: HubAddress, name: string, json: string): Promise<unknown> {
  const response = await send(hub, name, json);
  if (!response.headers["content-type"]?.includes("event-stream")) return JSON.parse(await text(response));
  response.destroy();
  throw new Error(`${name} is a stream of server-sent events, which has no one answer to print.`);
}

/** Dates in the answer are strings, whatever its type says. */
export function call<Name extends keyof Operations>(
  hub: HubAddress,
  name: Name,
  input: Inputs[Name],
): Promise<Outputs[Name]> {
  return callWithJson(hub, name, JSON.stringify(input)) as Promise<Outputs[Name]>;
}

export async function* stream<Name extends keyof Operations>(
  hub: HubAddress,
  name: Name,
  input: Inputs[Name],
  signal?: AbortSignal,
): AsyncGenerator<StreamItem<Name>> {
  const { createParser } = await import("eventsource-parser");
  const response = await send(hub, name, JSON.stringify(input), signal);
  const items: StreamItem<Name>[] = [];
  const parser = createParser({ onEvent: ({ event, data }) => event === "message" && items.push(JSON.parse(data)) });
  for await (const piece of response.setEncoding("utf8")) {
    parser.feed(piece);
    yield* items.splice(0);
  }
}
