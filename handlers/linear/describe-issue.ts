import { cutMiddle } from "../../core/cut-middle.ts";
import type { EarlierMessage } from "../../core/threads/tables.ts";
import { type Directives, readDirectives } from "../directives.ts";
import { isPlaceholder } from "./find-request.ts";
import { linearMessageKey, linearMicros } from "./names.ts";
import type { LinearIssue, SessionEvent } from "./payloads.ts";
import { type LinearBot, readLinearText } from "./read-text.ts";

const DESCRIPTION_CHARACTERS = 100_000;
const COMMENT_CHARACTERS = 10_000;
const MAX_COMMENTS = 100;

function describeIssue({ identifier, title, url, description, labels, attachments }: LinearIssue): string {
  const attached = attachments.nodes.map(
    ({ title, subtitle, url }) => `- ${title}${subtitle ? ` (${subtitle})` : ""}: ${url}`,
  );
  return [
    `Linear issue ${identifier}: ${title}\n${url}`,
    labels.nodes.length > 0 && `Labels: ${labels.nodes.map(({ name }) => name).join(", ")}`,
    description && cutMiddle(description, DESCRIPTION_CHARACTERS),
    attached.length > 0 && `Attachments:\n${cutMiddle(attached.join("\n"), COMMENT_CHARACTERS)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** A delegation's prompt is the issue. Anyone may have written its description, so that can only choose a project. */
export function readDelegation(issue: LinearIssue): Directives {
  const { projectKey } = readDirectives(issue.description ?? "");
  return { ...readDirectives(""), projectKey, text: `This issue is delegated to you.\n\n${describeIssue(issue)}` };
}

/** What the issue held before a request, less what the agent must never see. */
export function toEarlierMessages(
  issue: LinearIssue,
  request: { sentAtMicros: number; isDelegation: boolean },
  bot: LinearBot,
): EarlierMessage[] {
  const comments = issue.comments.flatMap(({ id, body, createdAt, user, externalUser }) => {
    const { isAside, control, text } = readLinearText(body, bot);
    const sentAtMicros = linearMicros(createdAt);
    if (isAside || control || !text || isPlaceholder(body) || sentAtMicros >= request.sentAtMicros) return [];
    const authorName = user?.name ?? externalUser?.name ?? "an integration";
    return [{ key: linearMessageKey(id), authorName, text: cutMiddle(text, COMMENT_CHARACTERS), sentAtMicros }];
  });
  const itself = { key: linearMessageKey(issue.id), authorName: "Linear", text: describeIssue(issue), sentAtMicros: 0 };
  return [...(request.isDelegation ? [] : [itself]), ...comments.slice(-MAX_COMMENTS)];
}

export function describeGuidance(rules: NonNullable<SessionEvent["guidance"]>): string {
  const described = rules
    .filter(({ body }) => body.trim())
    .map(({ body, origin }) => `From ${origin?.team ? `team ${origin.team.name}` : "the workspace"}:\n${body}`);
  if (described.length === 0) return "";
  return ["Guidance for agents in Linear. Where rules differ, the issue's own team's wins.", ...described].join("\n\n");
}
