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
const MESSAGES_PER_CONVERSATION = 60;
/** Most messages go to the newest conversations, and so meet running turns. The rest wake older ones. */
const LIVELY_CONVERSATIONS = 12;
const LOOKING_BACK_SHARE = 0.05;

type Talk = ConversationRecord & { platform: string; read: number; place?: Place };

/** The people who write, and the model that answers them. */
export function gatherCrowd(stage: Stage, repository: HostedRepository, platforms: string[], dice: Dice) {
  const talks = new Map<number, Talk>();
  let serial = 0;
  let spoken = 0;

  stage.model.script("said-", ({ text, step }) => {
    const record = talks.get(conversationOf(text));
    if (record) {
      noteRequest(record, text, step);
      record.read = record.said.filter((label) => record.transcript.includes(label)).length;
    }
    if (step % COMMAND_EVERY !== 0) return answerLabel("reply", step, ++serial);
    return { text: answerLabel("command", step, ++serial), ...runBash(watchfulCommand(serial)) };
  });

  const sum = (count: (talk: Talk) => number) => talks.values().reduce((total, talk) => total + count(talk), 0);
  const unread = () => sum(({ said, read }) => said.length - read);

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
      const newest = LIVELY_CONVERSATIONS + Math.floor(spoken++ / MESSAGES_PER_CONVERSATION);
      const number = newest - dice.below(dice.chance(LOOKING_BACK_SHARE) ? newest : LIVELY_CONVERSATIONS);
      const platform = platforms[number % platforms.length] ?? "";
      const talk = talks.get(number) ?? { said: [], transcript: "", steps: 0, forks: 0, read: 0, platform };
      talks.set(number, talk);
      const label = messageLabel(number, talk.said.length);
      talk.said.push(label);
      if (talk.place) await talk.place.say(label);
      else talk.place = await OPENERS[platform]?.(stage, repository, label);
    },
    count: () => ({
      messages: sum(({ said }) => said.length),
      unread: unread(),
      replies: sum(({ place }) => place?.replies().length ?? 0),
    }),
    unread,
    breaches,
    isAnswered(): boolean {
      const found = breaches();
      return !found["messages lost"]?.length && !found["replies lost"]?.length;
    },
  };
}
