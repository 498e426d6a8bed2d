import type { Outgoing, Progress } from "../../core/outbox/outgoing.ts";
import { fullLabel } from "../../core/pull-requests/names.ts";
import { replyMarkdown } from "../pull-request-words.ts";

export type Activity =
  | { type: "thought" | "elicitation" | "response" | "error"; body: string }
  | { type: "action"; action: string; parameter: string; result?: string };

export type Words = Extract<Outgoing, { type: "reply" | "notice" | "hint" | "confirm_merge" }>;

/** Closes a session that arrived after its request had been answered. */
export const ANSWERED_IN_COMMENT: Words = { type: "notice", markdown: "Answered in a comment." };

const VERBS: Record<string, string> = {
  bash: "Running",
  read_file: "Reading",
  write_file: "Writing",
  edit_file: "Editing",
  fetch_page: "Fetching",
  open_pull_request: "Opening a pull request",
};

/** At most a thought and one action for a whole batch, since each costs a request of the hourly allowance. */
export function toProgressActivities({ turn, state, thought, actions, waitingOn }: Progress): Activity[] {
  if (state === "queued") return [{ type: "thought", body: waitingOn.join("\n") || "Queued" }];
  if (state !== "working") return [];
  // A later turn must reopen the session, or it would look finished and have no Stop button.
  if (turn > 1 && !thought && actions.length === 0) return [{ type: "thought", body: "On it." }];
  const steps = actions.map(({ tool, summary }) => ({
    action: VERBS[tool] ?? tool.replaceAll("_", " "),
    parameter: summary,
  }));
  const last = steps.pop();
  const before = steps.map(({ action, parameter }) => `    ${action} ${parameter.replace(/\s+/g, " ")}`).join("\n");
  const activities: Activity[] = thought ? [{ type: "thought", body: thought }] : [];
  if (last) activities.push({ type: "action", ...last, result: before ? `Before that:\n\n${before}` : undefined });
  return activities;
}

/** Closes a session whose turn has ended with nothing to say. */
export function toSilentEnding({ waitingOn }: Progress, isAsking: boolean): Activity {
  if (isAsking) return { type: "elicitation", body: "My question above still stands." };
  return { type: "response", body: waitingOn.join("\n") || "Nothing to add." };
}

/** A session's state is that of its last activity, so while a turn runs only its own ending may sound final. */
export function toActivity(item: Words, isTurnRunning: boolean): Extract<Activity, { body: string }> {
  const passing = isTurnRunning ? "thought" : "response";
  switch (item.type) {
    case "reply":
      return { type: item.isQuestion ? "elicitation" : "response", body: replyMarkdown(item) };
    case "confirm_merge": {
      const name = fullLabel(item);
      return { type: "elicitation", body: `To merge [${name}](${item.url}), reply with only \`!merge ${name}\`.` };
    }
    case "hint":
      return { type: passing, body: item.markdown };
    case "notice": {
      const endings = { finished: "response", stopped: "response", failed: "error", paused: "elicitation" } as const;
      return {
        type: item.outcome ? endings[item.outcome] : item.isQuestion ? "elicitation" : passing,
        body: item.markdown,
      };
    }
  }
}
