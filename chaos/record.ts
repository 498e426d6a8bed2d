/** What the platform and the model saw of one conversation. Nothing here comes from the hub's own records. */
export interface ConversationRecord {
  /** The labels of the messages that people wrote. */
  said: string[];
  /** The longest transcript that the model was sent. */
  transcript: string;
  /** How often the model had answered in it. */
  steps: number;
  /** Requests whose earlier answers were not those of the other requests. */
  forks: number;
}

export const messageLabel = (conversation: number, index: number): string => `said-${conversation}-${index}.`;
export const conversationOf = (text: string): number => Number(/said-(\d+)-/.exec(text)?.[1]);

/** Every answer of the model has a label of its own, also when a call is made again. */
export const answerLabel = (kind: "reply" | "command", step: number, serial: number): string =>
  `${kind}-${step}-${serial}.`;
export const answersIn = (text: string): string[] => text.match(/(reply|command)-\d+-\d+\./g) ?? [];
const stepOf = (label: string): number => Number(label.split("-")[1]);

export function noteRequest(record: ConversationRecord, transcript: string, steps: number): void {
  const [known, seen] = [record.transcript, transcript].map((text) => answersIn(text).join()) as [string, string];
  if (!known.startsWith(seen) && !seen.startsWith(known)) record.forks++;
  const isLonger = steps > record.steps || (steps === record.steps && transcript.length > record.transcript.length);
  if (isLonger) Object.assign(record, { transcript, steps });
}

/** Prints a complaint if another command is running in the machine, or if this one has run there before. */
export const watchfulCommand = (serial: number): string =>
  `exec 9>/tmp/busy; flock -n 9 || echo TWO""_AT_ONCE; mkdir ~/ran-${serial} || echo RAN""_TWICE; echo ${serial} >>notes; sleep 0.05`;

/** Each promise that a conversation broke, with the labels concerned. `posts` are the agent's on the platform. */
export function findBreaches({ said, transcript, steps, forks }: ConversationRecord, posts: string[]) {
  const timesRead = (label: string) => transcript.split(label).length - 1;
  const posted = posts.flatMap(answersIn);
  const stored = answersIn(transcript).filter((label) => label.startsWith("reply"));
  const hasLastReply = posted.some((label) => stepOf(label) === steps);
  return {
    "messages lost": said.filter((label) => timesRead(label) === 0),
    "messages read twice": said.filter((label) => timesRead(label) > 1),
    "two turns at once": [
      ...Array<string>(forks).fill("the transcript forked"),
      ...(transcript.match(/TWO_AT_ONCE/g) ?? []),
      ...posted.filter((label) => stepOf(label) < steps && !stored.includes(label)),
    ],
    "commands run twice": transcript.match(/RAN_TWICE/g) ?? [],
    "replies doubled": posted.filter(
      (label, index) => posted.findIndex((other) => stepOf(other) === stepOf(label)) < index,
    ),
    "replies lost": [...stored.filter((label) => !posted.includes(label)), ...(hasLastReply ? [] : ["the last"])],
    "turns failed": posts.filter((post) => /\bfailed\b/.test(post)),
  };
}
