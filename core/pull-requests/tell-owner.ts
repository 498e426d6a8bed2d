import { randomUUID } from "node:crypto";
import type { OwnedPull } from "../git/tables.ts";
import { chooseReaction, effectiveSettings, type Layers } from "../settings/reactions.ts";
import { findSettings } from "../settings/store-settings.ts";
import type { Change } from "../store/change.ts";
import type { Thread } from "../threads/tables.ts";
import { lockThread } from "../threads/update-thread.ts";
import { wakeWithin } from "../wakes/wake.ts";
import type { NewsEvent, WakeOutcome } from "../wakes/wake-event.ts";
import { askOwner } from "./ask-owner.ts";
import { askAboutFailures, describeNews, type Explain } from "./describe-news.ts";
import { MAX_RED_ROUNDS, type PullNews } from "./plan-look.ts";

type Terms = Partial<Pick<NewsEvent, "key" | "reaction" | "maxAgeDays">>;

function termsOf(news: PullNews, layers: Layers): Terms {
  const maxAgeDays = effectiveSettings(layers).conflictMaxAgeDays;
  if (news.type === "merged") return { maxAgeDays, reaction: { mode: "react", reason: "The pull request was merged" } };
  if (news.type === "rerunnable") return {};
  if (news.type === "conflict") return { maxAgeDays, reaction: chooseReaction("conflicts", layers) };
  const reaction = chooseReaction("ci", layers);
  if (news.type !== "failed" || news.round === "tries" || reaction.mode !== "react") return { reaction };
  return {
    reaction: { mode: "context", reason: `${MAX_RED_ROUNDS} red rounds in a row: the thread's person is asked` },
  };
}

/** Gives news to a pull request's owner. It needs a `key` only if the same change does not record that it was given. */
export function tellOwner(change: Change, pull: OwnedPull, text: string, terms: Terms = {}): Promise<WakeOutcome> {
  const target = { threadId: pull.threadId };
  return wakeWithin(change, { type: "news", key: randomUUID(), target, source: "github", text, ...terms });
}

/** Tells a locked thread what a look found, on its user's terms. */
export async function tellNews(
  change: Change,
  thread: Thread,
  pull: OwnedPull,
  found: PullNews[],
  explain: Explain,
): Promise<WakeOutcome[]> {
  if (found.length === 0) return [];
  const layers = await findSettings(change.tx, thread.ownerId);
  const outcomes: WakeOutcome[] = [];
  for (const news of found) {
    const terms = termsOf(news, layers);
    if (pull.isInherited && news.type !== "merged" && terms.reaction?.mode === "react")
      terms.reaction = { mode: "context", reason: "It was so when the thread took the pull request up" };
    outcomes.push(await tellOwner(change, pull, describeNews(pull, news, explain), terms));
    const wouldHaveTried = chooseReaction("ci", layers).mode === "react" && !thread.archived;
    if (news.type === "failed" && news.round === "asks" && wouldHaveTried)
      await askOwner(change, await lockThread(change.tx, thread.id), askAboutFailures(pull, news.failures));
  }
  return outcomes;
}
