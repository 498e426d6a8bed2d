import type { InferRouterInputs, InferRouterOutputs } from "@orpc/server";
import { EventSourceParserStream } from "eventsource-parser/stream";
import type { Operations } from "../../api/operations.ts";

/** A value as it comes out of JSON. A transcript's entries are not descended into, since their type has no end. */
type Wire<Value> = Value extends Date
  ? string
  : Value extends { seq: number; at: Date }
    ? Omit<Value, "at"> & { at: string }
    : Value extends AsyncIterable<infer Item>
      ? Wire<Item>
      : Value extends object
        ? { [Key in keyof Value]: Wire<Value[Key]> }
        : Value;

export type OperationName = keyof Operations;
export type Input<Name extends OperationName> = InferRouterInputs<Operations>[Name];
/** Of a stream, this is one item. */
export type Output<Name extends OperationName> = Wire<InferRouterOutputs<Operations>[Name]>;

export class HubError extends Error {
  /** 0 if the hub could not be reached. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Asking again would give the same answer. */
export const isRefusal = (error: unknown): boolean =>
  error instanceof HubError && error.status >= 400 && error.status < 500 && error.status !== 429;

/** A POST if there is a body. */
export async function request(path: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, { ...(body !== undefined && post), signal }).catch(() => {
    throw new HubError(0, "The hub cannot be reached.");
  });
  if (response.ok) return response;
  const { message = `The hub answered ${response.status}.` } = await response.json().catch(() => ({}));
  throw new HubError(response.status, message);
}

export async function requestJson<Answer>(path: string, body?: unknown): Promise<Answer> {
  return (await request(path, body)).json();
}

export function call<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
  return requestJson(`/api/v1/${name}`, input);
}

export async function openStream<Name extends OperationName>(
  name: Name,
  input: Input<Name>,
  signal: AbortSignal,
): Promise<AsyncIterable<Output<Name>>> {
  const { body } = await request(`/api/v1/${name}`, input, signal);
  const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  return (async function* () {
    for (let next = await events?.read(); next?.value; next = await events?.read())
      if (next.value.event === "message") yield JSON.parse(next.value.data);
  })();
}
