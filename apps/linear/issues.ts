import { orIfRefused } from "../../core/errors.ts";
import { linearMicros } from "../../handlers/linear/names.ts";
import type { LinearComment, LinearIssue } from "../../handlers/linear/payloads.ts";
import type { LinearApi } from "./client.ts";

const MAX_PAGES = 5;
const NOT_YET_STARTED = ["triage", "backlog", "unstarted"];

const COMMENT_FIELDS =
  "id body createdAt parentId user { id name } botActor { type } externalUser { name } syncedWith { service }";
const COMMENT = `query comment($id: String!) { comment(id: $id) { ${COMMENT_FIELDS} } }`;
const ISSUE = `query issue($id: String!, $after: String) {
  issue(id: $id) {
    id identifier title description url
    team { id key visibility }
    labels(first: 50) { nodes { name } }
    attachments(first: 50) { nodes { title subtitle url } }
    comments(first: 100, after: $after) { nodes { ${COMMENT_FIELDS} } pageInfo { hasNextPage endCursor } }
  }
}`;
const STATES = `query issueStates($id: String!) {
  issue(id: $id) { state { type } team { states(first: 100) { nodes { id type position } } } }
}`;

interface IssuePage extends Omit<LinearIssue, "comments"> {
  comments: { nodes: LinearComment[]; pageInfo: { hasNextPage: boolean; endCursor: string | null } };
}

interface IssueStates {
  state: { type: string };
  team: { states: { nodes: { id: string; type: string; position: number }[] } };
}

export async function readIssue(api: LinearApi, id: string): Promise<LinearIssue> {
  const readPage = async (after?: string | null) => (await api.query<{ issue: IssuePage }>(ISSUE, { id, after })).issue;
  let page = await readPage();
  const comments = [...page.comments.nodes];
  for (let pages = 1; pages < MAX_PAGES && page.comments.pageInfo.hasNextPage; pages++) {
    page = await readPage(page.comments.pageInfo.endCursor);
    comments.push(...page.comments.nodes);
  }
  return {
    ...page,
    comments: comments.sort((one, other) => linearMicros(one.createdAt) - linearMicros(other.createdAt)),
  };
}

export function readComment(api: LinearApi, id: string): Promise<LinearComment | undefined> {
  return api
    .query<{ comment: LinearComment }>(COMMENT, { id })
    .then(({ comment }) => comment, orIfRefused("NOT_FOUND"));
}

/** Moves an issue to its team's first started state, unless it has got that far already. */
export async function startIssue(api: LinearApi, id: string): Promise<void> {
  const { issue } = await api.query<{ issue: IssueStates }>(STATES, { id });
  const started = issue.team.states.nodes.filter(({ type }) => type === "started");
  const [first] = started.sort((one, other) => one.position - other.position);
  if (first && NOT_YET_STARTED.includes(issue.state.type)) await api.sdk.updateIssue(id, { stateId: first.id });
}
