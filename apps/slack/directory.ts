import type { WebClient } from "@slack/web-api";
import { LRUCache } from "lru-cache";
import type { PlatformPerson } from "../../core/access/people.ts";
import { MINUTE_MS } from "../../core/clock.ts";
import { isDirectMessage } from "../../core/threads/audience.ts";
import { referencedIds, withNames } from "../../handlers/slack/mrkdwn.ts";
import type { SlackBot } from "../../handlers/slack/slack-message.ts";
import { toPerson } from "../../handlers/slack/standing.ts";
import { slackErrorCode, unlessRefused } from "./client.ts";

/** How long someone who was made a guest can still command the hub, or a channel made private counts as public. */
const REMEMBERED = { max: 10_000, ttl: 5 * MINUTE_MS };
const MAX_NAMES_PER_TEXT = 30;

interface SlackChannel {
  name?: string;
  isPrivate: boolean;
  hasBot: boolean;
}

/** Who is who in the workspace. */
export interface SlackDirectory {
  bot(): Promise<SlackBot>;
  person(id: string): Promise<PlatformPerson>;
  /** One that Slack will not describe counts as private. */
  channel(id: string): Promise<SlackChannel>;
  /** The same from a call made now, and not from one that is remembered or under way. */
  fetchChannel(id: string): Promise<SlackChannel>;
  /** A person's or a channel's. A name is not worth holding a message up for, so any failure gives the id. */
  name(id: string): Promise<string>;
  /** The text with names for its `<@ID>` and `<#ID>`. */
  named(text: string): Promise<string>;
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
    ...REMEMBERED,
    async fetchMethod(id) {
      if (id.startsWith("B")) return toPerson(id, { is_bot: true }, await bot());
      const answer = await client.users.info({ user: id }).catch((error) => {
        if (!slackErrorCode(error)?.startsWith("user_not_")) throw error;
      });
      return toPerson(id, answer?.user, await bot());
    },
  });

  async function fetchChannel(id: string): Promise<SlackChannel> {
    if (isDirectMessage(id)) return { isPrivate: true, hasBot: true };
    const { channel } = (await client.conversations.info({ channel: id }).catch(unlessRefused)) ?? {};
    const isPrivate = channel?.is_private !== false || Boolean(channel.is_mpim);
    // Slack describes a private channel only to those who are in it.
    return {
      name: channel?.name,
      isPrivate,
      hasBot: channel !== undefined && (isPrivate || channel.is_member === true),
    };
  }
  const channels = new LRUCache<string, SlackChannel>({ ...REMEMBERED, fetchMethod: fetchChannel });

  async function name(id: string): Promise<string> {
    if (id === (await bot()).userId) return handle;
    const found = await (/^[CG]/.test(id) ? channels.forceFetch(id) : people.forceFetch(id)).catch(() => undefined);
    return found?.name ?? id;
  }

  return {
    bot,
    person: (id) => people.forceFetch(id),
    channel: (id) => channels.forceFetch(id),
    fetchChannel,
    name,
    async named(text) {
      const ids = [...new Set(referencedIds(text))].slice(0, MAX_NAMES_PER_TEXT);
      return withNames(text, new Map(await Promise.all(ids.map(async (id) => [id, await name(id)] as const))));
    },
  };
}
