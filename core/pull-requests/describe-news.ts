import type { OwnedPull } from "../git/tables.ts";
import { type Check, checkLabel, isRunning } from "./checks.ts";
import { fullLabel, shortSha } from "./names.ts";
import { MAX_RED_ROUNDS, type PullNews } from "./plan-look.ts";

const MAX_NAMES = 30;

/** What is known of why a check failed, such as its annotations and its log. */
export type Explain = (check: Check) => string | undefined;

function listNames(names: string[]): string {
  const more = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : "";
  return `${names.slice(0, MAX_NAMES).join(", ")}${more}`;
}

export function describeNews(pull: OwnedPull, news: PullNews, explain: Explain): string {
  const at = `${fullLabel(pull)} at ${shortSha(pull.headSha)} (${pull.url})`;
  switch (news.type) {
    case "merged":
      return `${fullLabel(pull)} was merged into ${pull.base} (${pull.url}).`;
    case "conflict":
      return `${at} has a merge conflict with ${pull.base}. It cannot be merged, and checks may not run, until ${pull.head} is brought up to date.`;
    case "passed": {
      const { all, missing } = news.checks;
      const ordered = all.toSorted((a, b) => Number(b.isRequired ?? false) - Number(a.isRequired ?? false));
      const absent = missing.length > 0 ? `\nRequired, but never started: ${listNames(missing)}.` : "";
      return `All checks passed on ${at}. ${all.length} ran: ${listNames(ordered.map(checkLabel))}.${absent}`;
    }
    case "rerunnable":
      return `A workflow has ended on ${at}, so these can now be run again: ${listNames(news.failures.map(checkLabel))}.`;
    case "failed": {
      const running = news.checks.all.filter(isRunning).map(checkLabel);
      return [
        `Checks failed on ${at}.${running.length > 0 ? ` Still running: ${listNames(running)}.` : ""}`,
        ...news.failures.map((check) =>
          [`## ${checkLabel(check)}`, check.url, explain(check)].filter(Boolean).join("\n"),
        ),
      ].join("\n\n");
    }
  }
}

export function askAboutFailures(pull: OwnedPull, failures: Check[]): string {
  // Whoever wrote the workflow chose these names, so they go as code, where they cannot make a link or a ping.
  const names = listNames(failures.map((check) => `\`${checkLabel(check).replace(/[`\s]+/g, " ")}\``));
  return `Checks on [${fullLabel(pull)}](${pull.url}) have failed ${MAX_RED_ROUNDS} times in a row (now: ${names}), so I have stopped trying. How should I go on?`;
}
