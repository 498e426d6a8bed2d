// The only module that imports the model library, whose interface changes often.
import type * as pi from "@earendil-works/pi-ai";
import type { Config, Environment } from "../config.ts";
import { Refusal } from "../errors.ts";

export type AssistantMessage = pi.AssistantMessage;
export type PromptMessage = pi.Message;
export type Prompt = pi.Context;
export type ToolCall = pi.ToolCall;
export type ToolContent = pi.TextContent | pi.ImageContent;

const COMPATIBLE = "openai-compatible";
const UNLISTED_CONTEXT_TOKENS = 128_000;
const MAX_OUTPUT_TOKENS = 32_000;
const KEY_VARIABLES: Record<string, string> = {
  anthropic: "ANTHROPIC_API_KEY",
  openai: "OPENAI_API_KEY",
  [COMPATIBLE]: "OPENAI_API_KEY",
};
const DEFAULT_MODELS = { anthropic: "anthropic/claude-sonnet-4-6", openai: "openai/gpt-5.5" };
const CHOOSE_DEFAULT = "Or choose another in ROUSE_MODEL.";
const CHOOSE_FOR_THREAD =
  "Or choose another: `!new model=provider/model` starts a thread with it, and `threads.continue` takes a `model`.";

export interface CallOptions {
  /** The provider's cache key. */
  threadId: string;
  signal: AbortSignal;
  /** Called for each piece of the answer, with its text if it is text. */
  onProgress?(text: string): void;
  /** Called if the provider refuses the call and says how long to wait. */
  onRetryAfter?(seconds: number): void;
}

export interface Model {
  /** provider/model */
  name: string;
  contextTokens: number;
  hasPrice: boolean;
  /** Where the operator should look if the provider refuses the credentials. */
  credentialsHint: string;
  /** A sentence on how to get another model in this one's place. */
  choiceHint: string;
  /** Never rejects: a failure is in the message's `stopReason`. */
  call(prompt: Prompt, options: CallOptions): Promise<AssistantMessage>;
  classifyFailure(message: AssistantMessage): "overflow" | "passing" | "final";
}

export interface Models {
  /** The named model, or the hub's default. Refuses one that cannot work, and says what to set. */
  find(name?: string | null): Promise<Model>;
  list(): Promise<{ default: string; models: { id: string; name: string }[] }>;
}

async function loadLibrary(env: Environment) {
  const [core, { builtinModels }, { openAICompletionsApi }] = await Promise.all([
    import("@earendil-works/pi-ai"),
    import("@earendil-works/pi-ai/providers/all"),
    import("@earendil-works/pi-ai/api/openai-completions.lazy"),
  ]);
  const catalog = builtinModels({
    authContext: { ...core.defaultProviderAuthContext(), env: async (name) => env[name] },
  });
  const auth = { apiKey: core.envApiKeyAuth("API key", []) };
  catalog.setProvider(core.createProvider({ id: COMPATIBLE, auth, models: [], api: openAICompletionsApi() }));
  return { core, catalog };
}

function describeUnlisted(provider: string, id: string, sibling: pi.Model<pi.Api> | undefined): pi.Model<pi.Api> {
  return {
    id,
    name: id,
    provider,
    api: sibling?.api ?? "openai-completions",
    baseUrl: sibling?.baseUrl ?? "",
    input: ["text", "image"],
    reasoning: false,
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    contextWindow: UNLISTED_CONTEXT_TOKENS,
    maxTokens: MAX_OUTPUT_TOKENS / 2,
  };
}

export function createModels(config: Config, env: Environment): Models {
  let library: ReturnType<typeof loadLibrary> | undefined;
  const openAiUrl =
    config.OPENAI_BASE_URL &&
    (new URL(config.OPENAI_BASE_URL).pathname.match(/\/v\d/) ? config.OPENAI_BASE_URL : `${config.OPENAI_BASE_URL}/v1`);
  const baseUrls: Record<string, string | undefined> = {
    anthropic: config.ANTHROPIC_BASE_URL?.replace(/\/v1$/, ""),
    openai: openAiUrl,
    [COMPATIBLE]: openAiUrl,
  };
  const defaultName =
    config.ROUSE_MODEL ?? DEFAULT_MODELS[env.OPENAI_API_KEY && !env.ANTHROPIC_API_KEY ? "openai" : "anthropic"];

  async function find(name: string, choiceHint: string): Promise<Model> {
    library ??= loadLibrary(env);
    const { core, catalog } = await library;
    const [, named = "", id = ""] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
    if (!catalog.getProvider(named)) {
      throw new Refusal(
        "BAD_REQUEST",
        `"${name}" is not a model. Write provider/model, such as ${DEFAULT_MODELS.anthropic}.`,
      );
    }
    const listed = catalog.getModel(named, id);
    // Other servers speak chat completions, where OpenAI's own models use the Responses API.
    const provider = named === "openai" && !listed && openAiUrl ? COMPATIBLE : named;
    const described = listed ?? describeUnlisted(provider, id, catalog.getModels(provider)[0]);
    const contextWindow = config.ROUSE_MODEL_CONTEXT_TOKENS ?? described.contextWindow;
    const model: pi.Model<pi.Api> = {
      ...described,
      baseUrl: baseUrls[provider] ?? described.baseUrl,
      contextWindow,
      // The transcript is the truth, so the provider must not keep a conversation of its own.
      ...(provider === "anthropic" && { compat: { ...described.compat, supportsMessageThreads: false } }),
    };
    if (provider === COMPATIBLE && !openAiUrl)
      throw new Refusal("BAD_REQUEST", `Set OPENAI_BASE_URL to the server that has ${id}.`);

    const keyVariable = KEY_VARIABLES[provider];
    const credentialsHint = keyVariable ?? `the credentials for ${provider}`;
    // A server of one's own may want no key, but the client insists on one.
    const apiKey = keyVariable && (env[keyVariable]?.trim() || (baseUrls[provider] && "none"));
    if (keyVariable ? !apiKey : !(await catalog.checkAuth(provider))) {
      throw new Refusal(
        "BAD_REQUEST",
        `The model ${name} has no credentials. Set ${credentialsHint} on the hub. ${choiceHint}`,
      );
    }

    return {
      name,
      contextTokens: contextWindow,
      hasPrice: model.cost.input + model.cost.output > 0,
      credentialsHint,
      choiceHint,
      async call(prompt, { threadId, signal, onProgress, onRetryAfter }) {
        const stream = catalog.streamSimple(model, prompt, {
          apiKey,
          signal,
          sessionId: threadId,
          onResponse: ({ headers }) =>
            void (Number(headers["retry-after"]) > 0 && onRetryAfter?.(Number(headers["retry-after"]))),
          maxTokens: Math.min(model.maxTokens, MAX_OUTPUT_TOKENS, Math.floor(contextWindow / 5)),
          reasoning: model.reasoning && config.ROUSE_REASONING !== "off" ? config.ROUSE_REASONING : undefined,
        });
        for await (const event of stream) onProgress?.(event.type === "text_delta" ? event.delta : "");
        return stream.result();
      },
      classifyFailure(message) {
        if (core.isContextOverflow(message)) return "overflow";
        return core.isRetryableAssistantError(message) ? "passing" : "final";
      },
    };
  }

  return {
    find: (name) => (name ? find(name, CHOOSE_FOR_THREAD) : find(defaultName, CHOOSE_DEFAULT)),
    async list() {
      library ??= loadLibrary(env);
      const available = await (await library).catalog.getAvailable();
      return {
        default: defaultName,
        models: available.map(({ provider, id, name }) => ({ id: `${provider}/${id}`, name })),
      };
    },
  };
}
