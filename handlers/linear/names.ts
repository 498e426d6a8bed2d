import type { Address } from "../../core/outbox/outgoing.ts";

/** A conversation is a thread of comments. A session that has none stands in for its first comment. */
export function linearConversation(issueId: string, rootId: string): Address {
  return { platform: "linear", id: `${issueId}:${rootId}` };
}

export function linearThreadOf(address: Address): { issueId: string; rootId: string } {
  const [issueId = "", rootId = ""] = address.id.split(":");
  return { issueId, rootId };
}

/** A comment and the session event that it causes are one message, so both go by the comment's id. */
export const linearMessageKey = (id: string): string => `linear:${id}`;

export const linearMicros = (time: string): number => Date.parse(time) * 1000;
