import { type Directives, readDirectives } from "../directives.ts";
import { findMention } from "../find-mention.ts";

/** The hub's own app in the connected workspace. */
export interface LinearBot {
  id: string;
  /** What Linear calls it in a mention, which has a number added if the name was taken. */
  displayName: string;
  handle: string;
}

export interface LinearText extends Directives {
  isMention: boolean;
}

const PROFILE = String.raw`https://linear\.app/[\w-]+/profiles/([\w.-]*\w)`;
/** Markdown from Linear has a mention as `@name`, as a link to the profile, or as the profile's bare address. */
const PROFILE_LINK = new RegExp(String.raw`@?\[[^\]\n]{0,100}\]\(<?${PROFILE}>?\)|${PROFILE}`, "g");
const OPENING_MENTIONS = /^(?:[\s,:]*@[\w.-]+)+[\s,:]*/;

/** A comment's directives, and its words with people by name. */
export function readLinearText(markdown: string, bot: LinearBot): LinearText {
  const text = markdown.replace(PROFILE_LINK, (_, linked, bare) => `@${linked ?? bare}`);
  const byHandle = findMention(text, bot.handle);
  const byName = findMention(byHandle.text, bot.displayName);
  const read = readDirectives(byName.text);
  return {
    ...read,
    isAside: read.isAside || readDirectives(text.replace(OPENING_MENTIONS, "")).isAside,
    isMention: byHandle.isMentioned || byName.isMentioned,
  };
}
