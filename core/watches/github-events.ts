import { z } from "zod";
import { Refusal } from "../errors.ts";

/** The events that the GitHub App receives: their actions, and whether they name an issue or a pull request. */
const EVENTS: Record<string, { actions: string; hasNumber: boolean }> = {
  // Their other actions go only to apps that may write checks.
  check_run: { actions: "completed created", hasNumber: true },
  check_suite: { actions: "completed", hasNumber: true },
  issue_comment: { actions: "created deleted edited pinned unpinned", hasNumber: true },
  issues: {
    actions: `assigned closed deleted demilestoned edited field_added field_removed labeled locked milestoned opened
      pinned reopened transferred typed unassigned unlabeled unlocked unpinned untyped`,
    hasNumber: true,
  },
  pull_request: {
    actions: `assigned auto_merge_disabled auto_merge_enabled closed converted_to_draft demilestoned dequeued edited
      enqueued labeled locked milestoned opened ready_for_review reopened review_request_removed review_requested
      stacked synchronize unassigned unlabeled unlocked`,
    hasNumber: true,
  },
  pull_request_review: { actions: "dismissed edited submitted", hasNumber: true },
  pull_request_review_comment: { actions: "created deleted edited", hasNumber: true },
  push: { actions: "", hasNumber: false },
  release: { actions: "created deleted edited prereleased published released unpublished", hasNumber: false },
  repository: {
    actions: "archived created deleted edited privatized publicized renamed transferred unarchived",
    hasNumber: false,
  },
  status: { actions: "", hasNumber: false },
  workflow_run: { actions: "completed in_progress requested", hasNumber: true },
};

export const GITHUB_EVENTS = Object.keys(EVENTS);

export const gitHubEvents = z
  .array(z.string().regex(/^[a-z_]+(\.[a-z_]+)?$/))
  .min(1)
  .max(50)
  .optional()
  .describe("For GitHub: events such as issues or release.published. Unset: all");

/** Refuses an `event` or `event.action` that would never come. */
export function requireReceivedEvent(wanted: string, isOnNumber: boolean): void {
  const [name = "", action] = wanted.split(".");
  const event = Object.hasOwn(EVENTS, name) ? EVENTS[name] : undefined;
  const actions: string[] = event?.actions.match(/\w+/g) ?? [];
  const table: [applies: boolean, reason: string][] = [
    [!event, `The events are ${GITHUB_EVENTS.join(", ")}.`],
    [action !== undefined && actions.length === 0, `${name} has no actions.`],
    [action !== undefined && !actions.includes(action), `The actions of ${name} are ${actions.join(", ")}.`],
    [isOnNumber && !event?.hasNumber, "It names no issue or pull request, so watch the whole repository."],
  ];
  const reason = table.find(([applies]) => applies)?.[1];
  if (reason) throw new Refusal("BAD_REQUEST", `The event ${wanted} would never come. ${reason}`);
}
