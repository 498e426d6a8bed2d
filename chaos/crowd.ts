import type { HostedRepository } from "../apps/demo/simulators/github/hosted-repository.ts";
import { runBash } from "../apps/demo/simulators/model/simulator.ts";
import type { Stage } from "../apps/demo/stage.ts";
import { OPENERS, type Place } from "./conversations.ts";
import type { Dice } from "./dice.ts";
import {
  answerLabel,
  type ConversationRecord,
  conversationOf,
  findBreaches,
  messageLabel,
  noteRequest,
  watchfulCommand,
} from "./record.ts";

/** Of the model's answers, one in this many is a command. */
const COMMAND_EVERY = 3;

type Talk = ConversationRecord & { platform: string; place?: Place };

export interface CrowdOptions {
  platforms: string[];
  conversations: number;
  dice: Dice;
}

/** The people who write, and the model that answers them. */
export function gatherCrowd(
  stage: Stage,
  repository: HostedRepository,
  { platforms, conversations, dice }: CrowdOptions,
) {
  const talks = new Map<number, Talk>();
  let serial = 0;

  stage.model.script("said-", ({ text, step }) => {
    const record = talks.get(conversationOf(text));
    if (record) noteRequest(record, text, step);
    if (step % COMMAND_EVERY !== 0) return answerLabel("reply", step, ++serial);
    return { text: answerLabel("command", step, ++serial), ...runBash(watchfulCommand(serial)) };
  });

  const sum = (count: (talk: Talk) => number) => talks.values().reduce((total, talk) => total + count(talk), 0);

  function breaches(): Record<string, string[]> {
    const all: Record<string, string[]> = {};
    for (const [number, talk] of talks) {
      for (const [promise, labels] of Object.entries(findBreaches(talk, talk.place?.replies() ?? [])))
        all[promise] = [...(all[promise] ?? []), ...labels.map((label) => `${talk.platform} ${number}: ${label}`)];
    }
    return all;
  }

  return {
    talks,
    async speak(): Promise<void> {
      const number = dice.below(conversations);
      const platform = platforms[number % platforms.length] ?? "";
      const talk = talks.get(number) ?? { said: [], transcript: "", steps: 0, forks: 0, platform };
      talks.set(number, talk);
      const label = messageLabel(number, talk.said.length);
      talk.said.push(label);
      if (talk.place) await talk.place.say(label);
      else talk.place = await OPENERS[platform]?.(stage, repository, label);
    },
    count: () => ({
      messages: sum(({ said }) => said.length),
      read: sum(({ said, transcript }) => said.filter((label) => transcript.includes(label)).length),
      replies: sum(({ place }) => place?.replies().length ?? 0),
    }),
    breaches,
    isAnswered(): boolean {
      const found = breaches();
      return !found["messages lost"]?.length && !found["replies lost"]?.length;
    },
  };
}
