export const REACTIONS = ["react", "context", "ignore"] as const;
export type Reaction = (typeof REACTIONS)[number];

/** What one scope has set. */
export interface Settings {
  reactions: { humanFeedback?: Reaction; ci?: Reaction; conflicts?: Reaction; bots: Record<string, Reaction> };
  conflictMaxAgeDays?: number;
}

/** The settings that bear on one user's threads. */
export interface Layers {
  org: Settings;
  user: Settings;
}

export type NewsKind = "humanFeedback" | "ci" | "conflicts" | { bot: string };

export const DEFAULT_REACTIONS = { humanFeedback: "react", ci: "react", conflicts: "react" } as const;
export const DEFAULT_MAX_AGE_DAYS = 3;
export const NEWS_LABELS = { humanFeedback: "Feedback from people", ci: "CI results", conflicts: "Conflicts" };
export const REACTION_LABELS = { react: "React", context: "Keep as context", ignore: "Ignore" };

/** One name for a bot, which is `lintbot[bot]`, `lintbot` or `app/lintbot` depending on who is asked. */
export const botName = (login: string): string => login.toLowerCase().replace(/^(@|app\/)|\[bot\]$/g, "");

/** What a kind of news does to a user's threads, and why. The first row that is set decides. */
export function chooseReaction(kind: NewsKind, { org, user }: Layers): { mode: Reaction; reason: string } {
  const setIn = ({ reactions }: Settings) =>
    typeof kind === "string" ? reactions[kind] : new Map(Object.entries(reactions.bots)).get(botName(kind.bot));
  const table: [mode: Reaction | undefined, source: string][] = [
    [setIn(user), "the user's setting"],
    [setIn(org), "the organization's setting"],
    [typeof kind === "string" ? DEFAULT_REACTIONS[kind] : undefined, "the default"],
  ];
  const [mode = "ignore", source = "it has not been added in settings"] = table.find(([mode]) => mode) ?? [];
  const name = typeof kind === "string" ? NEWS_LABELS[kind] : `Feedback from the bot ${botName(kind.bot)}`;
  return { mode, reason: `${name}: ${REACTION_LABELS[mode]} (${source})` };
}

export function effectiveSettings({ org, user }: Layers) {
  const bots = { ...org.reactions.bots, ...user.reactions.bots };
  return {
    reactions: { ...DEFAULT_REACTIONS, ...org.reactions, ...user.reactions, bots },
    conflictMaxAgeDays: user.conflictMaxAgeDays ?? org.conflictMaxAgeDays ?? DEFAULT_MAX_AGE_DAYS,
  };
}
