import { inArray, lt, sql } from "drizzle-orm";
import { z } from "zod";
import { DAY_MS, fromNow } from "../../core/clock.ts";
import type { Hub } from "../../core/hub.ts";
import type { PullName } from "../../core/pull-requests/names.ts";
import { storableText } from "../../core/secrets/storable.ts";
import type { Change } from "../../core/store/change.ts";
import { hearRemark, saysSomething } from "../../handlers/github/hear-remark.ts";
import { isBot } from "../../handlers/github/objects.ts";
import {
  commentObject,
  inlineObject,
  type Remark,
  remarkKey,
  reviewObject,
  wasEdited,
} from "../../handlers/github/remarks.ts";
import type { GitHub } from "./connection.ts";
import { remarks } from "./tables.ts";

const KEPT_MS = 30 * DAY_MS;
const ROWS_AT_ONCE = 1000;

/** The reviews and inline comments of a pull request. One that its author has not submitted yet is left out. */
export async function fetchReviews(github: GitHub, { repository, number }: PullName): Promise<Remark[]> {
  const { octokit, owner, repo } = await github.access(repository, "observe");
  const pull = { owner, repo, pull_number: number, per_page: 100 };
  const [reviews, inline] = await Promise.all([
    octokit.paginate(octokit.pulls.listReviews, pull).then(z.array(reviewObject).parse),
    octokit.paginate(octokit.pulls.listReviewComments, pull).then(z.array(inlineObject).parse),
  ]);
  return [...reviews.filter(({ verdict }) => verdict !== "pending"), ...inline];
}

/** All that has been said on an issue or a pull request, oldest first, less the asides. */
export async function fetchDiscussion(github: GitHub, subject: PullName, isPull: boolean): Promise<Remark[]> {
  const { octokit, owner, repo } = await github.access(subject.repository, "observe");
  const issue = { owner, repo, issue_number: subject.number, per_page: 100 };
  const all = await Promise.all([
    octokit.paginate(octokit.issues.listComments, issue).then(z.array(commentObject).parse),
    isPull ? fetchReviews(github, subject) : [],
  ]);
  return all
    .flat()
    .filter((remark) => saysSomething(hearRemark(remark, github.hub.config.ROUSE_HANDLE)))
    .sort((a, b) => Number(a.createdAt) - Number(b.createdAt));
}

/** Parts the remarks of people with write access, and the hub's own, from those of outsiders and bots. */
export async function partByTrust(github: GitHub, repository: string, all: Remark[]) {
  const authors = new Map(all.map(({ author }) => [author.login, author]));
  const trusted = new Set<string>();
  for (const [login, author] of authors) {
    if (await (isBot(author) ? github.isOwn(author) : github.couldWrite(repository, login))) trusted.add(login);
  }
  const { writers = [], others = [] } = Object.groupBy(all, ({ author }) =>
    trusted.has(author.login) ? "writers" : "others",
  );
  return { writers, others };
}

/** Keeps remarks as they read now. `keepsText` leaves any that are kept already as they were. */
export async function keepRemarks(
  hub: Hub,
  repository: string,
  said: Remark[],
  { isDelivered = false, keepsText = false } = {},
): Promise<void> {
  const at = hub.clock.now();
  const rows = said.map((remark) => ({
    key: remarkKey(repository, remark),
    body: storableText(hub.masker, remark.body),
    isDelivered,
    at,
  }));
  const set = {
    at,
    isDelivered: sql`${remarks.isDelivered} or excluded.is_delivered`,
    body: keepsText ? undefined : sql`excluded.body`,
  };
  for (let start = 0; start < rows.length; start += ROWS_AT_ONCE)
    await hub.db
      .insert(remarks)
      .values(rows.slice(start, start + ROWS_AT_ONCE))
      .onConflictDoUpdate({ target: remarks.key, set });
}

export async function findKept(hub: Hub, repository: string, said: Remark[]) {
  const keys = said.map((remark) => remarkKey(repository, remark));
  const rows = await hub.db.select().from(remarks).where(inArray(remarks.key, keys));
  const byKey = new Map(rows.map((row) => [row.key, row]));
  return (remark: Remark) => byKey.get(remarkKey(repository, remark));
}

/** Outsiders' remarks as they read when a person last asked, so that nobody can change what a maintainer vouched for. */
export async function asTheyWere(hub: Hub, repository: string, said: Remark[], askedAt: Date): Promise<Remark[]> {
  const kept = await findKept(hub, repository, said);
  return said.map((remark) => {
    const isChanged = wasEdited(remark) && Number(remark.updatedAt) > askedAt.getTime();
    return {
      ...remark,
      body: kept(remark)?.body ?? (isChanged ? "[Left out: it was edited after you were asked.]" : remark.body),
    };
  });
}

export async function forgetOldRemarks(hub: Hub): Promise<void> {
  await hub.db.delete(remarks).where(lt(remarks.at, fromNow(hub.clock, -KEPT_MS)));
}

/** True the first time that it is called with a key. */
export async function claimOnce({ hub, tx }: Change, key: string): Promise<boolean> {
  const { count } = await tx
    .insert(remarks)
    .values({ key, body: "", isDelivered: false, at: hub.clock.now() })
    .onConflictDoNothing();
  return count > 0;
}
