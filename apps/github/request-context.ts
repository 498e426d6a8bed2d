import type { SeenPull } from "../../core/git/code-host.ts";
import { fullLabel, pullRef } from "../../core/pull-requests/names.ts";
import type { EarlierMessage } from "../../core/threads/tables.ts";
import type { ThreadStart } from "../../core/wakes/wake-event.ts";
import { githubAddress } from "../../handlers/github/address.ts";
import { toEarlierMessages } from "../../handlers/github/hear-remark.ts";
import { describePlace, type Remark, remarkKey } from "../../handlers/github/remarks.ts";
import { fetchDiscussion, partByTrust } from "./discussion.ts";
import { keepRemarks } from "./kept-remarks.ts";
import type { Venue } from "./venue.ts";

/** Fetches what writers said before a request. Others' words are kept as they are now, in case the agent asks for them. */
export async function readBeforeRequest(venue: Venue, request: Remark) {
  const { github, name, subject, at } = venue;
  const askedAt = request.createdAt ?? at;
  const isEarlier = (remark: Remark) =>
    remarkKey("", remark) !== remarkKey("", request) &&
    (!request.reviewId || remark.reviewId !== request.reviewId) &&
    (Number(remark.createdAt) - askedAt.getTime() || (remark.kind === request.kind ? remark.id - request.id : 0)) <= 0;
  const earlier = (await fetchDiscussion(github, name, subject.isPull)).filter(isEarlier);
  const { writers, others } = await partByTrust(github, name.repository, earlier);
  const settled = others.filter(({ updatedAt }) => updatedAt && updatedAt < askedAt);
  await keepRemarks(venue, [subject.description, ...settled]);
  return { writers, leftOut: others.length };
}

export type Background = Awaited<ReturnType<typeof readBeforeRequest>>;

/** What a request is read with: where it was made and, for a thread that has not followed it, the whole discussion. */
export function toContext(
  venue: Venue,
  request: Remark,
  pull: SeenPull | undefined,
  { writers, leftOut }: Background,
  isNew: boolean,
  micros: number,
): EarlierMessage[] {
  const { name, subject } = venue;
  const { place } = request;
  const branches =
    pull &&
    ` It is ${pull.state}, from ${pull.isFork ? "a fork, which you cannot push to," : pull.head} into ${pull.base}.`;
  const lines = [
    `The next message was written on the ${pull ? "pull request" : "issue"} ${fullLabel(name)} (${request.url}).${branches ?? ""}`,
    isNew && `Title: ${subject.title}`,
    place && `It is inline comment ${request.id}, on ${describePlace(place)}`,
    request.verdict && `It is a review: ${request.verdict.replace("_", " ")}.`,
    leftOut > 0 &&
      `${leftOut} comments by bots and by people without write access are left out. read_pull_request can show them.`,
  ];
  const shown = writers.filter((remark) => isNew || (place && remark.place?.topId === place.topId));
  if (isNew && request.kind !== "description") shown.unshift(subject.description);
  const text = lines.filter(Boolean).join("\n\n");
  const where = {
    key: `${remarkKey(name.repository, request)}:place`,
    authorName: "GitHub",
    text,
    sentAtMicros: micros - 1,
  };
  return [...toEarlierMessages(name.repository, shown, micros - 1, venue.github.hub.config.ROUSE_HANDLE), where];
}

export const isPushable = (pull: SeenPull): boolean => pull.state === "open" && !pull.isFork;

export function toStart({ name, subject }: Venue, pull: SeenPull | undefined, repository: string): ThreadStart {
  const start = { title: subject.title, home: githubAddress(name) };
  if (!pull) return start;
  const head = isPushable(pull) ? { ref: `refs/heads/${pull.head}`, branch: pull.head } : { ref: pullRef(pull.number) };
  return { ...start, trust: pull.isFork ? "outsider" : "ordinary", checkout: { repository, ...head } };
}
