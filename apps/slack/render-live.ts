import type { Progress, PullRequestCard } from "../../core/outbox/outgoing.ts";
import { fullLabel, shortSha } from "../../core/pull-requests/names.ts";
import { escapeMrkdwn } from "../../handlers/slack/mrkdwn.ts";
import type { Content } from "./post.ts";
import { buttonBlock } from "./render-message.ts";

const SHOWN_ACTIONS = 3;
const SHOWN_WAITS = 3;
/** Escaped, this many lines of this length still fit a section's 3,000 characters. */
const LINE_CHARACTERS = 150;

const TURN_STATES: Record<Progress["state"], string> = {
  queued: ":hourglass: Queued",
  working: ":hourglass_flowing_sand: Working",
  finished: ":white_check_mark: Done",
  stopped: ":octagonal_sign: Stopped",
  failed: ":x: Failed",
  paused: ":double_vertical_bar: Paused",
};
const CARD_STATES = { draft: "Draft", open: "Open", merged: ":large_purple_circle: Merged", closed: "Closed" };
const CHECKS = {
  none: "No checks",
  running: ":hourglass_flowing_sand: Checks running",
  passed: ":white_check_mark: Checks passed",
  failed: ":x: Checks failed",
};
const REVIEWS = {
  none: "No review",
  approved: ":thumbsup: Approved",
  changes_requested: ":pencil2: Changes requested",
};

function oneLine(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  return escapeMrkdwn(line.length > LINE_CHARACTERS ? `${line.slice(0, LINE_CHARACTERS).toWellFormed()}…` : line);
}

/** Unless it is verbatim, Slack makes a ping of a bare "@here". */
const mrkdwn = (text: string) => ({ type: "mrkdwn" as const, text, verbatim: true });
const smallPrint = (lines: string[]) =>
  lines.length > 0 ? [{ type: "context", elements: [mrkdwn(lines.join("\n"))] }] : [];

export const isUnderWay = ({ state }: Progress): boolean => state === "queued" || state === "working";

function renderStatus(progress: Progress, threadId: string | undefined): Content {
  const { state, code, url, turn, thought, actions, waitingOn } = progress;
  const label = state === "finished" && waitingOn.length > 0 ? ":hourglass: Waiting" : TURN_STATES[state];
  const heading = `${label} · ${url ? `<${url}|${code}>` : code}`;
  const doing = actions
    .slice(-SHOWN_ACTIONS)
    .map(({ tool, summary }) => `${oneLine(tool)} ${summary && `\`${oneLine(summary.replaceAll("`", "'"))}\``}`);
  const more = waitingOn.length > SHOWN_WAITS ? [`and ${waitingOn.length - SHOWN_WAITS} more`] : [];
  return {
    text: heading,
    blocks: [
      ...smallPrint([heading]),
      ...smallPrint(thought ? [oneLine(thought)] : []),
      ...smallPrint(doing),
      ...smallPrint([...waitingOn.slice(0, SHOWN_WAITS).map(oneLine), ...more]),
      ...(isUnderWay(progress) ? [buttonBlock({ action: "stop", threadId, turn })] : []),
    ],
  };
}

function renderCard(card: PullRequestCard, threadId: string | undefined): Content {
  const { repository, number, headSha, state, hasConflict } = card;
  const heading = `<${card.url}|${fullLabel(card)}> ${oneLine(card.title)}`;
  const facts = [CHECKS[card.checks], REVIEWS[card.review], hasConflict ? ":warning: Conflicts" : "No conflicts"];
  const line = [
    CARD_STATES[state],
    ...(state === "open" || state === "draft" ? facts : []),
    `\`${shortSha(headSha)}\``,
  ];
  return {
    text: heading,
    blocks: [
      { type: "section", text: mrkdwn(heading) },
      ...smallPrint([line.join(" · ")]),
      ...(state === "open" && !hasConflict
        ? [buttonBlock({ action: "merge", threadId, repository, number, headSha })]
        : []),
    ],
  };
}

export function renderLive(item: Progress | PullRequestCard, threadId: string | undefined): Content {
  return item.type === "progress" ? renderStatus(item, threadId) : renderCard(item, threadId);
}
