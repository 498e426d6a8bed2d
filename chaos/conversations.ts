import type { HostedRepository } from "../apps/demo/simulators/github/hosted-repository.ts";
import { MENTION } from "../apps/demo/simulators/slack/simulator.ts";
import type { Stage } from "../apps/demo/stage.ts";

export const PROJECT = { key: "CHAOS", channel: "C0CHAOS", team: "CHA", repository: "acme/chaos" };

export interface Place {
  say(text: string): Promise<unknown>;
  /** What the platform shows of the agent's. */
  replies(): string[];
}

type Opener = (stage: Stage, repository: HostedRepository, text: string) => Promise<Place>;

/** How a person begins a conversation with the agent on each platform, and carries it on. */
export const OPENERS: Record<string, Opener> = {
  async slack({ slack }, _repository, text) {
    const root = await slack.say({ channel: PROJECT.channel, text: `${MENTION} ${text}` });
    return { say: (more) => slack.say({ thread: root, text: more }), replies: () => slack.replies(root) };
  },
  async github(_stage, repository, text) {
    const issue = await repository.openIssue("A task", "It is described below.");
    const say = (more: string) => repository.comment(issue, `@capy ${more}`);
    await say(text);
    return { say, replies: () => repository.saidByApp(issue) };
  },
  async linear({ linear }, _repository, text) {
    const issue = linear.workspace.addIssue(PROJECT.team, "A task");
    const session = await linear.mention(issue, `@capy ${text}`);
    return {
      say: (more) => linear.prompt(session, more),
      replies: () => [...linear.answers(session).map(({ body }) => body), ...linear.replies(issue)],
    };
  },
};
