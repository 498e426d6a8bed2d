import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { Hono } from "hono";
import { Faults } from "../faults.ts";
import { serveOnLoopback } from "../loopback.ts";
import { findFault } from "./find-fault.ts";
import { type Answer, answerEvents, textIn, type WireRequest } from "./wire.ts";

const CHARACTERS_PER_TOKEN = 4;

export interface SeenRequest {
  body: WireRequest;
  /** All that the model is shown, apart from the system prompt. */
  text: string;
  /** What has been added since its last answer. */
  latest: string;
  /** How many times it has answered in this transcript. */
  step: number;
  at: number;
  /** Settles when the hub hangs up. */
  closed: Promise<unknown>;
}

export type Responder = (request: SeenRequest) => Answer | string | Promise<Answer | string>;
/** Either one answer for each step, or a function that gives them all. */
export type Script = (Answer | string | Responder)[] | Responder;

export const callTool = (name: string, input: object): Answer => ({ calls: [{ name, input }] });
export const runBash = (command: string): Answer => callTool("bash", { command });

/** A model that follows scripts. It keeps no state between calls, so a call that is made again gets the same answer. */
export async function startModelSimulator({ contextTokens = 1_000_000, keepsRequests = true } = {}) {
  const key = `sk-ant-simulated-${randomBytes(12).toString("hex")}`;
  const faults = new Faults();
  const scripts = new Map<string, Script>();
  const requests: SeenRequest[] = [];
  const refusals: string[] = [];

  async function answer(request: SeenRequest): Promise<Answer> {
    const [, script = []] = [...scripts].findLast(([cue]) => request.text.includes(cue)) ?? [];
    const step = typeof script === "function" ? script : (script[request.step] ?? "Done.");
    const given = typeof step === "function" ? await step(request) : step;
    return typeof given === "string" ? { text: given } : given;
  }

  const app = new Hono().use(faults.middleware).post("/v1/messages", async (context) => {
    const refuse = (status: 400 | 401 | 404, type: string, message: string) =>
      context.json({ type: "error", error: { type, message } }, status);
    if (context.req.header("x-api-key") !== key) return refuse(401, "authentication_error", "invalid x-api-key");
    const json = await context.req.text();
    const body: WireRequest = JSON.parse(json);
    if (!body.model.startsWith("claude-")) return refuse(404, "not_found_error", `model: ${body.model}`);
    const tokens = Math.ceil(json.length / CHARACTERS_PER_TOKEN);
    if (tokens > contextTokens)
      return refuse(400, "invalid_request_error", `prompt is too long: ${tokens} tokens > ${contextTokens} maximum`);
    const fault = findFault(body);
    if (fault) {
      refusals.push(fault);
      return refuse(400, "invalid_request_error", fault);
    }

    const texts = body.messages.map(({ content }) => textIn(content));
    const request = {
      body,
      text: texts.join("\n"),
      latest: texts.slice(body.messages.findLastIndex(({ role }) => role === "assistant") + 1).join("\n"),
      step: body.messages.filter(({ role }) => role === "assistant").length,
      at: performance.now(),
      closed: once(context.req.raw.signal, "abort"),
    };
    if (keepsRequests) requests.push(request);
    const events = answerEvents(body.model, await answer(request), { input_tokens: tokens, output_tokens: 0 });
    return new Response(ReadableStream.from(events).pipeThrough(new TextEncoderStream()), {
      headers: { "content-type": "text/event-stream" },
    });
  });

  const { url, close } = await serveOnLoopback(app);
  return {
    env: { ROUSE_MODEL: "anthropic/claude-sonnet-4-6", ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: url },
    faults,
    requests,
    /** Why transcripts were refused as invalid. */
    refusals,
    /** Every transcript that contains `cue` follows this script. The latest cue wins. */
    script(cue: string, script: Script): void {
      scripts.set(cue, script);
    },
    requestsWith: (cue: string): SeenRequest[] => requests.filter(({ text }) => text.includes(cue)),
    close,
  };
}
