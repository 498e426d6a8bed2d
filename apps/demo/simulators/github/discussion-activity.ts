import type { Comment, InlineComment, Issue, PullRequest, Review } from "./records.ts";
import type { SimulatedRepository } from "./repository.ts";
import type { Site } from "./site.ts";
import { createViews } from "./views.ts";

export interface NewReview {
  as?: string;
  body?: string;
  state?: Review["state"];
  commit?: string;
  /** When its comments were written, which is the time that they keep. */
  draftedAt?: string;
  comments?: Pick<InlineComment, "path" | "line" | "body" | "in_reply_to_id">[];
}

/** What people and apps say in a repository. Each act sends the webhooks that GitHub would. */
export function discussionActivity(site: Site, repository: SimulatedRepository) {
  const views = createViews(site, repository);

  async function quoteLine(pull: PullRequest, path: string, line: number): Promise<string> {
    const lines = (await repository.git("show", `${pull.sha}:${path}`)).split("\n");
    return `@@ -${line},0 +${line},1 @@\n+${lines[line - 1]}`;
  }

  async function review(pull: PullRequest, given: NewReview): Promise<Review & { comments: InlineComment[] }> {
    const { as = "maintainer", body = "", state = "COMMENTED", commit = pull.sha, draftedAt = site.now() } = given;
    const { number } = pull;
    const id = site.nextId();
    const { user, created_at: submitted_at, reactions } = site.authored(as);
    const made = { id, node_id: `PRR_${id}`, number, user, body, state, commit_id: commit, submitted_at, reactions };
    const comments = await Promise.all(
      (given.comments ?? []).map(async (comment) => ({
        ...{ ...comment, ...site.authored(as), id: site.nextId(), number, pull_request_review_id: id },
        created_at: draftedAt,
        updated_at: draftedAt,
        diff_hunk: await quoteLine(pull, comment.path, comment.line),
      })),
    );
    repository.reviews.push(made);
    repository.inlineComments.push(...comments);
    pull.updated_at = site.now();
    const pull_request = views.pull(pull);
    for (const comment of comments) {
      const payload = { action: "created", comment: views.inlineComment(comment), pull_request };
      await site.emit(repository, "pull_request_review_comment", as, payload);
    }
    const shown = { ...views.review(made), state: state.toLowerCase(), body: body || null };
    await site.emit(repository, "pull_request_review", as, { action: "submitted", review: shown, pull_request });
    return { ...made, comments };
  }

  async function announce(issue: Issue, comment: Comment, action: string): Promise<void> {
    issue.updated_at = site.now();
    const payload = { action, issue: views.issue(issue), comment: views.comment(comment) };
    await site.emit(repository, "issue_comment", comment.user.login, payload);
  }

  return {
    review,
    async openIssue(title: string, body: string, as = "maintainer"): Promise<Issue> {
      const issue: Issue = { number: repository.nextNumber, title, body, state: "open", ...site.authored(as) };
      repository.issues.push(issue);
      await site.emit(repository, "issues", as, { action: "opened", issue: views.issue(issue) });
      return issue;
    },
    async comment(issue: Issue, body: string, as = "maintainer"): Promise<Comment> {
      const comment = { id: site.nextId(), number: issue.number, body, ...site.authored(as) };
      repository.comments.push(comment);
      await announce(issue, comment, "created");
      return comment;
    },
    async editComment(issue: Issue, comment: Comment, body: string): Promise<void> {
      await announce(issue, Object.assign(comment, { body, updated_at: site.now() }), "edited");
    },
    /** GitHub wraps each inline reply in a review of its own. */
    async reply(pull: PullRequest, { id, path, line }: InlineComment, body: string, as = "maintainer") {
      const { comments } = await review(pull, { as, comments: [{ path, line, body, in_reply_to_id: id }] });
      return comments[0] as InlineComment;
    },
    /** All that the app has said on an issue or pull request, less its hidden markers. */
    saidByApp: ({ number }: Issue): string[] =>
      [...repository.comments, ...repository.inlineComments]
        .filter((comment) => comment.number === number && comment.user.login === site.bot)
        .map(({ body }) => body.replace(/\s*<!--.*?-->/g, "")),
  };
}
