import { cutMiddle } from "../../core/cut-middle.ts";
import { orIfRefused } from "../../core/errors.ts";
import type { Review } from "../../core/pull-requests/tables.ts";
import { COMMENT_CHARACTERS, markerOf, withMarker } from "../../handlers/github/render-outgoing.ts";
import { type ChangedFile, renderReview } from "../../handlers/github/render-review.ts";
import type { GitHub } from "./connection.ts";
import { fetchReviews } from "./discussion.ts";

/** Posts findings as one review, which neither approves nor blocks. */
export async function publishReview(github: GitHub, review: Review): Promise<void> {
  const { octokit, owner, repo } = await github.access(review.repository, "pull_requests");
  const pull = { owner, repo, pull_number: review.number };
  const marker = review.threadId;
  const posted = review.attempts > 1 ? await fetchReviews(github, review) : [];
  if (posted.some(({ body }) => body.includes(markerOf(marker)))) return;

  const publish = (files: ChangedFile[]) => {
    const { body, comments } = renderReview(review, files);
    const marked = withMarker(cutMiddle(body, COMMENT_CHARACTERS), marker);
    return octokit.pulls.createReview({ ...pull, commit_id: review.headSha, event: "COMMENT", body: marked, comments });
  };
  const files =
    review.findings.length > 0 ? await octokit.paginate(octokit.pulls.listFiles, { ...pull, per_page: 100 }) : [];
  // If the head has moved, those files are another commit's, and a line may be refused. The body then takes all findings.
  if (!(await publish(files).catch(orIfRefused("BAD_REQUEST")))) await publish([]);
}
