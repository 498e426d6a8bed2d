import type { Outgoing, PullRequestCard } from "../core/outbox/outgoing.ts";

/** The agent's words, followed by the links that the hub vouches for. */
export function replyMarkdown({ markdown, links }: Extract<Outgoing, { type: "reply" }>): string {
  return [markdown, ...links.map(({ label, url }) => `Pull request: [${label}](${url})`)].join("\n\n").trim();
}

/** A pull request's state in one plain line. */
export function cardSummary({ state, checks, review, hasConflict }: PullRequestCard): string {
  if (state === "merged" || state === "closed") return state;
  const facts = [
    state,
    checks !== "none" && `checks ${checks}`,
    review !== "none" && review.replace("_", " "),
    hasConflict && "has a conflict",
  ];
  return facts.filter(Boolean).join(" · ");
}
