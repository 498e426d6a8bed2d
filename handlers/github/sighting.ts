import { z } from "zod";
import { readDirectives } from "../directives.ts";
import { findMention } from "../find-mention.ts";
import { account, text } from "./objects.ts";
import type { Envelope } from "./read-event.ts";

const thing = z.object({
  id: z.unknown().optional(),
  user: account,
  html_url: text,
  title: text,
  name: text,
  body: text,
  state: text,
  conclusion: text,
});

/** The most particular thing that a payload is about comes first. */
const FIELDS = ["comment", "review", "issue", "pull_request", "check_run", "check_suite", "workflow_run", "release"];

/** What a watch is shown of a delivery: the facts, and apart from them the words that someone chose. */
export function describeSighting(
  name: string,
  payload: Record<string, unknown>,
  { action, sender }: Envelope,
  handle: string,
) {
  const about = thing.safeParse(FIELDS.map((field) => payload[field]).find(Boolean) ?? payload).data;
  const ref = typeof payload.ref === "string" ? payload.ref : "";
  const event = action ? `${name}.${action}` : name;
  const isFirst = ["opened", "created", "submitted"].includes(action ?? "");
  return {
    event,
    /** Whose the words are. A maintainer may be the one who labels an outsider's issue. */
    author: about?.user.id ? about.user : sender,
    isAside: readDirectives(findMention(about?.body ?? "", handle).text).isAside,
    /** Set where a poll may find the same thing. */
    identity: isFirst && about?.id !== undefined ? `${event}:${about.id}` : undefined,
    facts: [`${event} by ${sender.login}`, ref, about?.conclusion || about?.state, about?.html_url]
      .filter(Boolean)
      .join(", "),
    words: [about?.title || about?.name, about?.body].filter(Boolean).join("\n"),
  };
}
