import { setTimeout as delay } from "node:timers/promises";
import { fromNow, MINUTE_MS, SECOND_MS } from "../clock.ts";
import { Refusal } from "../errors.ts";
import { retryDelayMs } from "../store/retry-delay.ts";
import { recordEntry } from "../threads/record-entry.ts";
import { countImages } from "./messages.ts";
import type { AssistantMessage, Model, Prompt } from "./models.ts";
import type { TurnSetting } from "./turn-setting.ts";

const BACKOFF = { firstMs: 500, longestMs: MINUTE_MS };
/** From the first failure. */
const TRYING_MS = 15 * MINUTE_MS;
const SILENCE_LIMIT_MS = 5 * MINUTE_MS;
/** Only images make a request too large in bytes. */
const ABOUT_IMAGES = /\bimage|request_too_large|^413\b|\(413\)/i;

export class ContextOverflow extends Error {}
/** Its message is the provider's. */
export class ImagesRefused extends Error {}

function explain(model: Model, cause: string): string {
  if (/\b40[13]\b|authenticat|api.?key|unauthorized|credential/i.test(cause)) {
    return `The provider of ${model.name} refused the credentials. Check ${model.credentialsHint}. It said: ${cause}`;
  }
  if (/\b404\b|not.?found|does not exist/i.test(cause)) {
    return `The provider does not have the model ${model.name}. Check its name and the base URL. ${model.choiceHint} It said: ${cause}`;
  }
  return `The model ${model.name} failed: ${cause}`;
}

/** One answer from the model, through overload and rate limits. Aborting gives what was written so far, if anything. */
export async function callModel(
  { hub, thread, masker }: TurnSetting,
  model: Model,
  prompt: Prompt,
  signal: AbortSignal,
  show: "streamed" | "quiet",
): Promise<AssistantMessage | undefined> {
  const showText = (text: string) => show === "streamed" && text && hub.signals.send(thread.id, { type: "text", text });
  let giveUpAt: Date | undefined;
  for (let attempt = 1; !signal.aborted; attempt++) {
    const silence = new AbortController();
    using silenceTimer = setTimeout(() => silence.abort(), SILENCE_LIMIT_MS);
    let askedMs = 0;
    const masking = masker.stream();
    const message = await model.call(prompt, {
      threadId: thread.id,
      signal: AbortSignal.any([signal, silence.signal]),
      onRetryAfter(seconds) {
        askedMs = Math.min(seconds * SECOND_MS, SILENCE_LIMIT_MS);
      },
      onProgress(text) {
        silenceTimer.refresh();
        if (text) showText(masking.write(text));
      },
    });
    if (message.stopReason !== "error" && message.stopReason !== "aborted") {
      showText(masking.end());
      return message;
    }
    if (signal.aborted) {
      return { ...message, stopReason: "aborted", content: message.content.filter((block) => block.type === "text") };
    }

    const kind = silence.signal.aborted ? "passing" : model.classifyFailure(message);
    const cause = silence.signal.aborted
      ? "it stopped answering"
      : (message.errorMessage ?? "no cause given").slice(0, 1000);
    if (kind !== "passing" && ABOUT_IMAGES.test(cause) && countImages(prompt.messages) > 0)
      throw new ImagesRefused(cause);
    if (kind === "overflow") throw new ContextOverflow(explain(model, cause));
    giveUpAt ??= fromNow(hub.clock, TRYING_MS);
    if (kind === "final" || hub.clock.now() >= giveUpAt) throw new Refusal("CONFLICT", explain(model, cause));
    if (attempt === 1)
      await recordEntry(hub, thread.id, {
        type: "warning",
        text: `${model.name} failed, and is being tried again: ${cause}`,
      });
    const pauseMs = retryDelayMs(BACKOFF, attempt) * (0.75 + Math.random() / 2);
    await delay(Math.max(pauseMs, askedMs), undefined, { signal }).catch(() => {});
  }
  return undefined;
}
