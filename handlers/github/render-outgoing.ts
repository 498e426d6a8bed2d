import type { Outgoing, PullRequestCard } from "../../core/outbox/outgoing.ts";
import { fullLabel, shortLabel, shortSha } from "../../core/pull-requests/names.ts";

/** A comment holds 65,536 characters, of which the marker takes some. */
export const COMMENT_CHARACTERS = 65_000;

export const withMarker = (body: string, marker: string): string => `${body}\n\n${markerOf(marker)}`;
export const markerOf = (marker: string): string => `<!-- rouse:${marker} -->`;

function renderCard(card: PullRequestCard): string {
  const isLive = card.state === "open" || card.state === "draft";
  const facts = [
    card.state,
    isLive && card.checks !== "none" && `checks ${card.checks}`,
    isLive && card.review !== "none" && card.review.replace("_", " "),
    card.hasConflict && "has a conflict",
  ];
  return `Pull request [${fullLabel(card)}](${card.url}): ${facts.filter(Boolean).join(" · ")}`;
}

/** An item as a comment. GitHub has no place for the others that would not notify everyone who follows the thread. */
export function renderOutgoing(item: Outgoing, handle: string, threadUrl: string | undefined): string | undefined {
  switch (item.type) {
    case "reply":
      return [item.markdown, ...item.links.map(({ label, url }) => `Pull request: [${label}](${url})`)]
        .join("\n\n")
        .trim();
    case "notice":
      return item.markdown;
    case "hint":
      return item.isSecret ? undefined : item.markdown;
    case "file": {
      const where = threadUrl ? `[the thread](${threadUrl})` : "the thread, in the Rouse app";
      return `${item.caption}\n\nThe file \`${item.attachment.name}\` is in ${where}.`.trim();
    }
    case "confirm_merge":
      return `To merge [${fullLabel(item)}](${item.url}) at ${shortSha(item.headSha)}, comment with nothing but \`@${handle} !merge ${shortLabel(item)}\`.`;
    case "pull_request":
      return renderCard(item);
    default:
      return undefined;
  }
}
