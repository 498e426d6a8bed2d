import { eq } from "drizzle-orm";
import { MINUTE_MS } from "../../core/clock.ts";
import type { Sending } from "../../core/outbox/outgoing.ts";
import { pullKey } from "../../core/pull-requests/names.ts";
import { findPull } from "../../core/pull-requests/records.ts";
import { threadUrl } from "../../core/threads/progress.ts";
import { threads } from "../../core/threads/tables.ts";
import { readAddress } from "../../handlers/github/address.ts";
import { COMMENT_CHARACTERS, markerOf, renderOutgoing, withMarker } from "../../handlers/github/render-outgoing.ts";
import { splitMarkdown } from "../../handlers/split-markdown.ts";
import type { GitHub } from "./connection.ts";
import { refuseGraphqlError } from "./errors.ts";

const CLOCK_SKEW_MS = 10 * MINUTE_MS;
// REST has no reactions to reviews.
const REACT = "mutation ($id: ID!) { addReaction(input: { subjectId: $id, content: EYES }) { clientMutationId } }";

type Place = ReturnType<typeof readAddress>;

async function react(github: GitHub, { repository }: Place, reactionRef: string): Promise<void> {
  const { octokit, owner, repo } = await github.access(repository, "comment");
  const [kind, id] = reactionRef.split(":");
  const eyes = { owner, repo, content: "eyes" } as const;
  if (kind === "description") await octokit.reactions.createForIssue({ ...eyes, issue_number: Number(id) });
  if (kind === "comment") await octokit.reactions.createForIssueComment({ ...eyes, comment_id: Number(id) });
  if (kind === "inline") await octokit.reactions.createForPullRequestReviewComment({ ...eyes, comment_id: Number(id) });
  if (kind === "review") await octokit.graphql(REACT, { id }).catch(refuseGraphqlError);
}

/** The bots' comments, among which the hub's own are. A person's may quote a marker. */
async function listPosted(github: GitHub, { repository, number, topId }: Place, after?: Date) {
  const { octokit, owner, repo } = await github.access(repository, "comment");
  const query = { owner, repo, per_page: 100, since: after && new Date(after.getTime() - CLOCK_SKEW_MS).toISOString() };
  const comments = topId
    ? await octokit.paginate(octokit.pulls.listReviewComments, { ...query, pull_number: number })
    : await octokit.paginate(octokit.issues.listComments, { ...query, issue_number: number });
  return comments.filter(({ user }) => user?.type === "Bot");
}

async function comment(github: GitHub, { repository, number, topId }: Place, body: string): Promise<void> {
  const { octokit, owner, repo } = await github.access(repository, "comment");
  if (topId)
    await octokit.pulls.createReplyForReviewComment({ owner, repo, pull_number: number, comment_id: topId, body });
  else await octokit.issues.createComment({ owner, repo, issue_number: number, body });
}

/** One comment for each pull request, which is edited as that changes. */
async function showCard(github: GitHub, place: Place, marker: string, markdown: string): Promise<void> {
  const body = withMarker(markdown, marker);
  const shown = (await listPosted(github, place)).find((posted) => posted.body?.endsWith(markerOf(marker)));
  if (!shown) return comment(github, place, body);
  const { octokit, owner, repo } = await github.access(place.repository, "comment");
  if (shown.body !== body) await octokit.issues.updateComment({ owner, repo, comment_id: shown.id, body });
}

export async function sendToGitHub(github: GitHub, sending: Sending): Promise<void> {
  const { hub } = github;
  const { item, threadId } = sending;
  const place = readAddress(sending.to);
  if (item.type === "acknowledge") return react(github, place, item.messageRef);
  const [thread] =
    item.type === "file" && threadId ? await hub.db.select().from(threads).where(eq(threads.id, threadId)) : [];
  const markdown = renderOutgoing(item, hub.config.ROUSE_HANDLE, thread && threadUrl(hub, thread));
  if (!markdown) return;
  if (item.type === "pull_request") {
    // A pull request's page shows its own state, and is no place for another's.
    const isOnPull = pullKey(item) === pullKey(place) || (await findPull(hub.db, place));
    return isOnPull ? undefined : showCard(github, place, pullKey(item), markdown);
  }
  const posted = sending.isRepeat ? await listPosted(github, place, sending.createdAt) : [];
  for (const [index, part] of splitMarkdown(markdown, COMMENT_CHARACTERS).entries()) {
    const marker = `${sending.marker}.${index}`;
    if (posted.some(({ body }) => body?.includes(markerOf(marker)))) continue;
    await sending.requireClaim();
    await comment(github, place, withMarker(part, marker));
  }
}

export async function removeCopies(github: GitHub, { marker, to, createdAt }: Sending): Promise<void> {
  const place = readAddress(to);
  const { octokit, owner, repo } = await github.access(place.repository, "comment");
  const remove = place.topId ? octokit.pulls.deleteReviewComment : octokit.issues.deleteComment;
  const parts = (await listPosted(github, place, createdAt)).filter(({ body }) => body?.includes(marker));
  for (const [, ...copies] of Map.groupBy(parts, ({ user, body }) => `${user?.id} ${body}`).values())
    for (const { id } of copies) await remove({ owner, repo, comment_id: id });
}
