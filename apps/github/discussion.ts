import { z } from "zod";
import type { PullName } from "../../core/pull-requests/names.ts";
import { hearRemark, saysSomething } from "../../handlers/github/hear-remark.ts";
import { isBot } from "../../handlers/github/objects.ts";
import { commentObject, inlineObject, type Remark, reviewObject } from "../../handlers/github/remarks.ts";
import type { GitHub } from "./connection.ts";

/** The reviews and inline comments of a pull request, as GitHub gives them. */
export async function listReviews(github: GitHub, { repository, number }: PullName) {
  const { octokit, owner, repo } = await github.access(repository, "observe");
  const pull = { owner, repo, pull_number: number, per_page: 100 };
  const [reviews, inline] = await Promise.all([
    octokit.paginate(octokit.pulls.listReviews, pull),
    octokit.paginate(octokit.pulls.listReviewComments, pull),
  ]);
  return { reviews, inline };
}

/** The same as remarks. A review that its author has not submitted yet is left out. */
export async function fetchReviews(github: GitHub, name: PullName): Promise<Remark[]> {
  const { reviews, inline } = await listReviews(github, name);
  const submitted = z
    .array(reviewObject)
    .parse(reviews)
    .filter(({ verdict }) => verdict !== "pending");
  return [...submitted, ...z.array(inlineObject).parse(inline)];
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
