import { Hono } from "hono";
import { covers } from "./github-app.ts";
import { bearer } from "./guards.ts";
import type { SimulatedRepository } from "./repository.ts";
import type { Site } from "./site.ts";

type Resolver = (repository: SimulatedRepository, variables: Record<string, unknown>) => object | undefined;

/** The few things that REST cannot do, by the field that a query names. */
const RESOLVERS: Record<string, Resolver> = {
  reviewThreads({ inlineComments }, { number }) {
    const tops = inlineComments.filter((comment) => comment.number === number && !comment.in_reply_to_id);
    const nodes = tops.map(({ id }) => ({ id: `PRRT_${id}`, comments: { nodes: [{ fullDatabaseId: String(id) }] } }));
    return { repository: { pullRequest: { reviewThreads: { nodes, pageInfo: { hasNextPage: false } } } } };
  },
  resolveReviewThread({ inlineComments }, { id }) {
    const top = inlineComments.find((comment) => `PRRT_${comment.id}` === id);
    if (top) top.isResolved = true;
    return top && { resolveReviewThread: {} };
  },
  addReaction({ reviews }, { id }) {
    const review = reviews.find(({ node_id }) => node_id === id);
    if (review?.reactions.length === 0) review.reactions.push("eyes");
    return review && { addReaction: {} };
  },
  enqueuePullRequest(repository, { id, commit }) {
    const pull = repository.pulls.find(({ number, sha }) => `PR_${repository.id}_${number}` === id && sha === commit);
    if (pull) pull.isQueued = true;
    return pull && { enqueuePullRequest: {} };
  },
};

export function graphqlApi(site: Site): Hono {
  return new Hono().post("/graphql", async (context) => {
    const { query, variables } = await context.req.json<{ query: string; variables: Record<string, unknown> }>();
    const level = query.startsWith("mutation") ? "write" : "read";
    const repository = site.repositories
      .values()
      .find((known) => covers(site.permissionsOf(bearer(context), known) ?? {}, "pull_requests", level));
    const resolve = Object.entries(RESOLVERS).find(([field]) => query.includes(`${field}(`))?.[1];
    const data = repository && resolve?.(repository, variables);
    return context.json(data ? { data } : { errors: [{ type: "NOT_FOUND", message: "Could not resolve to a node" }] });
  });
}
