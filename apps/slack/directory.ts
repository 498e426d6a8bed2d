import type { WebClient } from "@slack/web-api";
import { LRUCache } from "lru-cache";
import type { PlatformPerson } from "../../core/access/people.ts";
import { MINUTE_MS } from "../../core/clock.ts";
import type { SlackBot } from "../../handlers/slack/slack-message.ts";
import { toPerson } from "../../handlers/slack/standing.ts";
import { slackErrorCode } from "./client.ts";

/** How long someone who was made a guest can still command the hub. */
const PERSON_TTL_MS = 5 * MINUTE_MS;

/** Who is who in the workspace. */
export interface SlackDirectory {
  bot(): Promise<SlackBot>;
  person(id: string): Promise<PlatformPerson>;
}

export function createDirectory(client: WebClient, handle: string): SlackDirectory {
  const identity = new LRUCache<string, SlackBot>({
    max: 1,
    async fetchMethod() {
      const { user_id: userId = "", bot_id: botId = "", team_id: teamId = "" } = await client.auth.test();
      return { userId, botId, teamId, handle };
    },
  });
  const bot = () => identity.forceFetch("bot");

  const people = new LRUCache<string, PlatformPerson>({
    max: 10_000,
    ttl: PERSON_TTL_MS,
    async fetchMethod(id) {
      if (id.startsWith("B")) return toPerson(id, { is_bot: true }, await bot());
      const answer = await client.users.info({ user: id }).catch((error) => {
        if (!slackErrorCode(error)?.startsWith("user_not_")) throw error;
      });
      return toPerson(id, answer?.user, await bot());
    },
  });
  return { bot, person: (id) => people.forceFetch(id) };
}
