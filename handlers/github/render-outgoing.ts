import type { Outgoing } from "../../core/outbox/outgoing.ts";
import { fullLabel, shortLabel, shortSha } from "../../core/pull-requests/names.ts";
import { cardSummary, replyMarkdown } from "../pull-request-words.ts";

/** A comment holds 65,536 characters, of which the marker takes some. */
export const COMMENT_CHARACTERS = 65_000;

export const withMarker = (body: string, marker: string): string => `${body}\n\n${markerOf(marker)}`;
export const markerOf = (marker: string): string => `<!-- rouse:${marker} -->`;

/** An item as a comment. GitHub has no place for the others that would not notify everyone who follows the thread. */
export function renderOutgoing(item: Outgoing, handle: string, threadUrl: string | undefined): string | undefined {
  switch (item.type) {
    case "reply":
      return replyMarkdown(item);
    case "notice":
    case "hint":
      return item.markdown;
    case "file": {
      const where = threadUrl ? `[the thread](${threadUrl})` : "the thread, in the Rouse app";
      return `${item.caption}\n\nThe file \`${item.attachment.name}\` is in ${where}.`.trim();
    }
    case "confirm_merge":
      return `To merge [${fullLabel(item)}](${item.url}) at ${shortSha(item.headSha)}, comment with nothing but \`@${handle} !merge ${shortLabel(item)}\`.`;
    case "pull_request":
      return `Pull request [${fullLabel(item)}](${item.url}): ${cardSummary(item)}`;
    default:
      return undefined;
  }
}
