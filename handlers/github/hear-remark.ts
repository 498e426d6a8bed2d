import type { PlatformPerson } from "../../core/access/people.ts";
import { cutMiddle } from "../../core/cut-middle.ts";
import type { EarlierMessage } from "../../core/threads/tables.ts";
import { toMicros } from "../../core/wakes/wake-event.ts";
import { type Directives, readDirectives } from "../directives.ts";
import { findMention } from "../find-mention.ts";
import { PLATFORM } from "./address.ts";
import type { Account } from "./objects.ts";
import { describeRemark, type Remark, remarkKey, wasEdited } from "./remarks.ts";

// "@capy review this and fix what you find" is a task, so only a bare request is taken for the command.
const REVIEW_COMMAND =
  /^(please,? )?(re-?)?review( (this|it)( pr| pull request)?)?( again)?(,? please)?[.!?]?$|^review:\s*(?<focus>\S[\s\S]*)/i;
const MAX_EARLIER = 100;
const EARLIER_CHARACTERS = 8000;

export interface Heard {
  remark: Remark;
  directives: Directives;
  isMention: boolean;
  /** Set for `@capy review`: what to look at, or nothing. */
  reviewFocus: string | undefined;
}

export function hearRemark(remark: Remark, handle: string): Heard {
  const { isMentioned, text } = findMention(remark.body, handle);
  const directives = readDirectives(text);
  // Anyone with write access can edit anyone's comment, and so could put a grant in their mouth.
  if (wasEdited(remark)) directives.merge = undefined;
  const command = isMentioned && !directives.isAside ? REVIEW_COMMAND.exec(directives.text) : null;
  return {
    remark,
    directives,
    isMention: isMentioned,
    reviewFocus: command ? (command.groups?.focus ?? "") : undefined,
  };
}

/** Where a thread listens, a command needs no mention, as in a Slack thread. */
export const isAddressed = ({ isMention, directives }: Heard, hasThread: boolean): boolean =>
  !directives.isAside && (isMention || (hasThread && Boolean(directives.merge ?? directives.control)));

/** A review that only wraps inline comments says nothing of its own. */
export const saysSomething = ({ remark, directives }: Heard): boolean =>
  !directives.isAside &&
  (remark.body.trim() !== "" || ["approved", "changes_requested"].includes(remark.verdict ?? ""));

export function toPerson(
  { id, login }: Account,
  profile: { name?: string | null; email?: string | null } = {},
): PlatformPerson {
  // GitHub lets only a verified address be made public.
  const address = profile.email ? { email: profile.email, isEmailVerified: true } : {};
  return { platform: PLATFORM, externalId: String(id), name: profile.name || login, standing: "member", ...address };
}

/**
 * Background shares its key with the remark's own delivery, which may still be on its way, so that it is read once.
 * A command does not: reading it is not carrying it out.
 */
function earlierKey(repository: string, remark: Remark, handle: string): string {
  const { directives } = hearRemark(remark, handle);
  return remarkKey(repository, remark) + ((directives.merge ?? directives.control) ? ":earlier" : "");
}

/**
 * Remarks as background to a request. They sort before it, though GitHub's times may not tell them apart. A description
 * is always there, and whole.
 */
export function toEarlierMessages(
  repository: string,
  remarks: Remark[],
  requestMicros: number,
  handle: string,
): EarlierMessage[] {
  const kept = remarks.filter(({ kind }, index) => kind === "description" || index >= remarks.length - MAX_EARLIER);
  return kept.map((remark) => ({
    key: earlierKey(repository, remark, handle),
    authorName: remark.author.login,
    text: cutMiddle(describeRemark(remark), remark.kind === "description" ? Infinity : EARLIER_CHARACTERS),
    sentAtMicros: Math.min(remark.createdAt ? toMicros(remark.createdAt) : 0, requestMicros - 1),
  }));
}
