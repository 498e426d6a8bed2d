import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import type { HostedRepository } from "./simulators/github/hosted-repository.ts";
import { MENTION } from "./simulators/slack/simulator.ts";
import type { Stage } from "./stage.ts";

export const CHANNEL = "C0PLAY";
export const TEAM = "NOTE";
const HANDLE = "@capy";

export const playgroundAction = z.object({
  platform: z.enum(["slack", "github", "linear"]),
  /** Of the conversation. Without one, a new one begins. */
  id: z.string().optional(),
  text: z.string().max(4000).optional(),
  check: z.enum(["success", "failure"]).optional(),
});
export type PlaygroundAction = z.infer<typeof playgroundAction>;

export interface PlaygroundConversation {
  id: string;
  title: string;
  state?: string;
  /** Only an open pull request has this. */
  check?: string;
  /** A line with no author is the agent's. */
  lines: { key: string; author?: string; text: string }[];
}

export interface PlaygroundPlatform {
  list(): PlaygroundConversation[];
  perform(action: PlaygroundAction): Promise<unknown>;
}

function found<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new Refusal("NOT_FOUND", "There is no such conversation.");
  return value;
}

const EMOJI: Record<string, string> = {
  hourglass: "⌛",
  hourglass_flowing_sand: "⏳",
  white_check_mark: "✅",
  octagonal_sign: "🛑",
  x: "❌",
  double_vertical_bar: "⏸",
};

/** Slack's own syntax, as Markdown. */
const fromSlack = (text: string): string =>
  text
    .replaceAll(MENTION, HANDLE)
    .replace(/<(https?:[^|>]+)\|([^>]+)>/g, "[$2]($1)")
    .replace(/:(\w+):/g, (code, name: string) => EMOJI[name] ?? code);

export function slackPlayground({ slack }: Stage): PlaygroundPlatform {
  const { workspace } = slack;
  return {
    list: () =>
      workspace.messages
        .filter(({ channel, thread_ts }) => channel === CHANNEL && !thread_ts)
        .map((root) => ({
          id: root.ts,
          title: "A thread in #playground",
          lines: workspace.thread(CHANNEL, root.ts).map(({ ts, bot_id, blocks, text }) => ({
            key: ts,
            author: bot_id ? undefined : "Demo Member",
            text: fromSlack(String(blocks?.find(({ type }) => type === "markdown")?.text ?? text)),
          })),
        })),
    perform: ({ id, text = "" }) =>
      slack.say({
        text: text.replaceAll(HANDLE, MENTION),
        channel: CHANNEL,
        thread: id ? found(workspace.find(CHANNEL, id)) : undefined,
      }),
  };
}

export function githubPlayground(repository: HostedRepository): PlaygroundPlatform {
  return {
    list: () =>
      [...repository.issues, ...repository.pulls]
        .sort((left, right) => left.number - right.number)
        .map((issue) => {
          const pull = repository.pull(issue.number);
          const lastRun = repository.checkRuns.findLast(({ head_sha }) => head_sha === pull?.sha);
          return {
            id: String(issue.number),
            title: `${pull ? "Pull request" : "Issue"} #${issue.number}: ${issue.title}`,
            state: pull?.mergedBy ? "merged" : issue.state,
            check: pull?.state === "open" ? (lastRun?.conclusion ?? "none") : undefined,
            lines: [{ ...issue, id: 0 }, ...repository.comments.filter(({ number }) => number === issue.number)].map(
              ({ id, user, body }) => ({
                key: String(id),
                author: user.type === "Bot" ? undefined : user.login,
                text: body.replace(/<!--.*?-->/g, ""),
              }),
            ),
          };
        }),
    perform({ id, text = "", check }) {
      if (!id) return repository.openIssue(text.replace(HANDLE, "").trim().slice(0, 80), text);
      if (!check) return repository.comment(found(repository.issue(Number(id))), text);
      const log = check === "failure" ? "Turned red in the playground." : "ok";
      return repository.runCheck(found(repository.pull(Number(id))).sha, "test", check, { log });
    },
  };
}

export function linearPlayground({ linear }: Stage): PlaygroundPlatform {
  const { workspace } = linear;
  const prompts = new Map<string, { key: string; text: string; answersBefore: number }[]>();
  return {
    list: () =>
      [...workspace.sessions.values()]
        .filter(({ issue }) => issue.team.key === TEAM)
        .map((session) => {
          const answers = linear
            .answers(session)
            .map(({ body }, index) => ({ key: `answer ${index}`, text: body, order: index + 0.5 }));
          const asked = (prompts.get(session.id) ?? []).map(({ answersBefore, ...line }) => ({
            ...line,
            author: workspace.member.name,
            order: answersBefore,
          }));
          const { identifier, title, state } = session.issue;
          return {
            id: session.id,
            title: `${identifier}: ${title}`,
            state: state.name,
            lines: [...asked, ...answers].sort((left, right) => left.order - right.order),
          };
        }),
    async perform({ id, text = "" }) {
      if (!id) return linear.delegate(workspace.addIssue(TEAM, text));
      const session = found(workspace.sessions.get(id));
      const answersBefore = linear.answers(session).length;
      const comment = await linear.prompt(session, text);
      return prompts.set(id, [...(prompts.get(id) ?? []), { key: comment.id, text, answersBefore }]);
    },
  };
}
