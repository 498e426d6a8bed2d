import { type Context, Hono } from "hono";
import type { NewReview } from "./discussion-activity.ts";
import { type Guards, invalid, MAX_BODY_CHARACTERS, notFound, pageOf } from "./guards.ts";
import type { HostedRepository } from "./hosted-repository.ts";
import { changedFiles } from "./pulls-api.ts";
import type { PullRequest } from "./records.ts";
import type { Site } from "./site.ts";

const numberIn = (context: Context, name = "number"): number => Number(context.req.param(name));

const bodyIn = async (context: Context): Promise<string> => (await context.req.json<{ body: string }>()).body;

/** The page of what is on the path's issue, if it names one, and has changed since the query's time. */
function select<Item extends { number: number; updated_at?: string }>(context: Context, items: Item[]): Item[] {
  const since = Date.parse(context.req.query("since") ?? "");
  const isWanted = ({ number, updated_at = "" }: Item) =>
    number === (numberIn(context) || number) && !(Date.parse(updated_at) < since);
  return pageOf(context, items.filter(isWanted));
}

async function react(context: Context, subject: { reactions: string[] } | undefined): Promise<Response> {
  if (!subject) return notFound(context);
  const { content } = await context.req.json<{ content: string }>();
  if (!subject.reactions.includes(content)) subject.reactions.push(content);
  return context.json({ content }, 201);
}

async function areInDiff(repository: HostedRepository, pull: PullRequest, comments: NewReview["comments"] = []) {
  const files = await changedFiles(repository, pull);
  return comments.every(({ path, line }) => {
    const hunks = files.find(({ filename }) => filename === path)?.patch?.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm);
    return hunks?.some(([, start, count = "1"]) => line >= Number(start) && line < Number(start) + Number(count));
  });
}

export function discussionApi(site: Site, { needs }: Guards) {
  const [reads, writes] = [needs("issues|pull_requests", "read"), needs("issues|pull_requests", "write")];
  const byId = (context: Context) => (item: { id: number }) => item.id === numberIn(context, "id");
  return new Hono()
    .basePath("/repos/:owner/:repo")
    .get("/issues", reads, (context) => {
      const { issues, pulls, views } = context.var.repository;
      return context.json(select(context, [...issues, ...pulls]).map(views.issue));
    })
    .on("GET", ["/issues/comments", "/issues/:number/comments"], reads, (context) => {
      const { comments, views } = context.var.repository;
      return context.json(select(context, comments).map(views.comment));
    })
    .on("GET", ["/pulls/comments", "/pulls/:number/comments"], reads, (context) => {
      const { inlineComments, views } = context.var.repository;
      return context.json(select(context, inlineComments).map(views.inlineComment));
    })
    .get("/issues/:number{\\d+}", reads, (context) => {
      const { repository } = context.var;
      const issue = repository.issue(numberIn(context));
      return issue ? context.json(repository.views.issue(issue)) : notFound(context);
    })
    .get("/pulls/:number/reviews", reads, (context) => {
      const { reviews, views } = context.var.repository;
      return context.json(select(context, reviews).map(views.review));
    })
    .post("/issues/:number/comments", writes, async (context) => {
      const { repository } = context.var;
      const issue = repository.issue(numberIn(context));
      const body = await bodyIn(context);
      if (!issue) return notFound(context);
      if (body.length > MAX_BODY_CHARACTERS) return invalid(context, "Body is too long");
      return context.json(repository.views.comment(await repository.comment(issue, body, site.bot)), 201);
    })
    .patch("/issues/comments/:id", writes, async (context) => {
      const { repository } = context.var;
      const comment = repository.comments.find(byId(context));
      const issue = comment && repository.issue(comment.number);
      if (!issue) return notFound(context);
      await repository.editComment(issue, comment, await bodyIn(context));
      return context.json(repository.views.comment(comment));
    })
    .delete("/:kind{issues|pulls}/comments/:id", writes, (context) => {
      const { comments, inlineComments } = context.var.repository;
      const list = context.req.param("kind") === "issues" ? comments : inlineComments;
      const index = list.findIndex(byId(context));
      if (index < 0) return notFound(context);
      list.splice(index, 1);
      return context.body(null, 204);
    })
    .post("/pulls/:number/comments/:id/replies", writes, async (context) => {
      const { repository } = context.var;
      const [pull, top] = [repository.pull(numberIn(context)), repository.inlineComments.find(byId(context))];
      if (!pull || !top) return notFound(context);
      if (top.in_reply_to_id) return invalid(context, "Replies to replies are not supported");
      const reply = await repository.reply(pull, top, await bodyIn(context), site.bot);
      return context.json(repository.views.inlineComment(reply), 201);
    })
    .post("/pulls/:number/reviews", writes, async (context) => {
      const { repository } = context.var;
      const pull = repository.pull(numberIn(context));
      const { body, comments, commit_id: commit } = await context.req.json<NewReview & { commit_id: string }>();
      if (!pull) return notFound(context);
      if (!(await areInDiff(repository, pull, comments))) return invalid(context, "Line could not be resolved");
      return context.json(
        repository.views.review(await repository.review(pull, { as: site.bot, body, comments, commit })),
      );
    })
    .post("/issues/:number/reactions", writes, (context) =>
      react(context, context.var.repository.issue(numberIn(context))),
    )
    .post("/issues/comments/:id/reactions", writes, (context) =>
      react(context, context.var.repository.comments.find(byId(context))),
    )
    .post("/pulls/comments/:id/reactions", writes, (context) =>
      react(context, context.var.repository.inlineComments.find(byId(context))),
    );
}
