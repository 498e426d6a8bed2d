import { Hono } from "hono";
import { type Guards, invalid, MAX_BODY_CHARACTERS, notFound, pageOf } from "./guards.ts";
import type { HostedRepository } from "./hosted-repository.ts";
import type { PullRequest } from "./records.ts";
import type { Site } from "./site.ts";

export async function changedFiles(repository: HostedRepository, pull: PullRequest) {
  const diff = await repository.git("diff", `refs/heads/${pull.base}...${pull.sha}`);
  return diff
    .split(/^diff --git /m)
    .slice(1)
    .map((part) => ({ filename: / b\/(.+)/.exec(part)?.[1], patch: /^@@[\s\S]*/m.exec(part)?.[0].trimEnd() }));
}

async function refuseMerge(repository: HostedRepository, pull: PullRequest, method: string) {
  const hasPassed = (name: string) =>
    repository.checkRuns.findLast((run) => run.head_sha === pull.sha && run.name === name)?.conclusion === "success";
  const missing = repository.requiredChecks.find((name) => !hasPassed(name));
  const isAllowed = [repository.merging.methods, ...repository.merging.rulesets].every((each) => each.includes(method));
  const table: [applies: unknown, message: string][] = [
    [pull.state !== "open" || !(await repository.mergedTree(pull)), "Pull Request is not mergeable"],
    [pull.draft, "Pull Request is still a draft"],
    [repository.merging.hasQueue, "Changes must be made through the merge queue"],
    [!isAllowed, `${method} merges are not allowed on this repository.`],
    [missing, `Required status check "${missing}" is expected.`],
  ];
  return table.find(([applies]) => applies)?.[1];
}

export function pullsApi(site: Site, { needs }: Guards) {
  const mergeability = new Map<string, Promise<boolean>>();

  /** Null the first time that a pair of commits is asked about, as on GitHub. */
  async function isMergeable(repository: HostedRepository, pull: PullRequest): Promise<boolean | null> {
    const pair = `${repository.heads.get(pull.base)} ${pull.sha}`;
    const known = mergeability.get(pair);
    if (!known) mergeability.set(pair, repository.mergedTree(pull).then(Boolean));
    return known ?? null;
  }

  return new Hono()
    .basePath("/repos/:owner/:repo/pulls")
    .get("/", needs("pull_requests", "read"), (context) => {
      const { pulls, views } = context.var.repository;
      const head = context.req.query("head")?.split(":")[1];
      const open = pulls.filter((pull) => pull.state === "open" && (!head || (pull.head === head && !pull.isFork)));
      return context.json(pageOf(context, open).map(views.pull));
    })
    .post("/", needs("pull_requests", "write"), async (context) => {
      const { repository } = context.var;
      const { title, body = "", draft = false, head, base } = await context.req.json<PullRequest>();
      const range = `refs/heads/${base}..refs/heads/${head}`;
      const ahead = await repository.git("rev-list", "--count", range).catch(() => "0");
      if (ahead === "0") return invalid(context, `No commits between ${base} and ${head}`);
      if (body.length > MAX_BODY_CHARACTERS) return invalid(context, "Body is too long");
      if (repository.pulls.some((pull) => pull.state === "open" && pull.head === head))
        return invalid(context, "A pull request already exists");
      const pull = await repository.openPull({ title, body, draft, head, base, as: site.bot });
      return context.json(repository.views.pull(pull), 201);
    })
    .get("/:number{\\d+}", needs("pull_requests", "read"), async (context) => {
      const { repository } = context.var;
      const pull = repository.pull(Number(context.req.param("number")));
      if (!pull) return notFound(context);
      const shown = repository.views.pull(pull);
      return context.json({ ...shown, mergeable: pull.state === "open" ? await isMergeable(repository, pull) : null });
    })
    .patch("/:number", needs("pull_requests", "write"), async (context) => {
      const { repository } = context.var;
      const pull = repository.pull(Number(context.req.param("number")));
      if (!pull) return notFound(context);
      return context.json(repository.views.pull(Object.assign(pull, await context.req.json())));
    })
    .get("/:number/files", needs("pull_requests", "read"), async (context) => {
      const { repository } = context.var;
      const pull = repository.pull(Number(context.req.param("number")));
      return pull ? context.json(pageOf(context, await changedFiles(repository, pull))) : notFound(context);
    })
    .put("/:number/merge", needs("contents", "write"), async (context) => {
      const { repository } = context.var;
      const pull = repository.pull(Number(context.req.param("number")));
      if (!pull) return notFound(context);
      const { sha = pull.sha, merge_method: method = "merge" } = await context.req.json<Record<string, string>>();
      if (sha !== pull.sha) return context.json({ message: "Head branch was modified." }, 409);
      const message = await refuseMerge(repository, pull, method);
      if (message) return context.json({ message }, 405);
      return context.json({ merged: true, sha: await repository.mergePull(pull, method, site.bot) });
    });
}
