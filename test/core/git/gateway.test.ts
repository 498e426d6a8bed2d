import { beforeAll, describe, expect, test } from "vitest";
import { callTool, runBash } from "../../../apps/demo/simulators/model/simulator.ts";
import { MINUTE_MS } from "../../../core/clock.ts";
import { refusePush } from "../../../core/git/push-rules.ts";
import { puppet } from "../../support/spine.ts";
import { useWorld } from "../../support/world.ts";

// The lease outlasts the 65 minutes that one turn skips, or a sweep could take that turn over.
const world = useWorld({ env: { ROUSE_ALLOWED_RANGES: "127.0.0.0/8", ROUSE_LEASE_SECONDS: "7200" } });
let [agent, repository, project] = [];
beforeAll(async () => {
  project = await world.project({ defaultBranch: "trunk" });
  ({ repository } = project);
  await repository.commit({ "theirs.txt": "theirs\n" }, "theirs");
  await repository.git("tag", "v1", "trunk");
  agent = await puppet(world, project);
});

const commit = (name) => `echo ${name} >${name}.txt && git add -A && git commit -qm ${name}`;
const branch = (name) => `git switch -qC ${name} origin/HEAD && ${commit(name)}`;
const openPullRequest = callTool("open_pull_request", { title: "A change", body: "Why." });
const allOf = ({ content }) => content.map(({ text }) => text).join("\n");

async function succeeds(command) {
  const result = await agent.sh(command);
  expect(result.text).toMatch(/\[Exit code 0\.\]$/);
  return result.text;
}

async function isRefused(command, reason) {
  const before = await repository.git("for-each-ref");
  expect(await agent.sh(command)).toMatchObject({ isError: true, text: expect.stringMatching(reason) });
  expect(await repository.git("for-each-ref")).toBe(before);
}

describe("a thread may", () => {
  test("create a branch, add to it, rewrite it and delete it", async () => {
    await succeeds(`${branch("own")} && git push -q && ${commit("more")} && git push -q`);
    await succeeds("git reset -q --soft HEAD~2 && git commit -qm squashed && git push -qf");
    expect(await repository.git("log", "--format=%s", "trunk..own")).toBe("squashed");
    await succeeds("git push -q origin :own");
    expect(await repository.commitOf("own")).toBeUndefined();
  });

  test("add to its own branch under a ruleset that protects every branch", async () => {
    repository.protectedBranches.add("ruled");
    await succeeds(`${branch("ruled")} && git push -q && ${commit("more")} && git push -q`);
  });

  test("rebase away the commits of its other branch, once that is merged and gone", async () => {
    await succeeds(`${branch("lower")} && git push -q && git switch -qc upper && ${commit("upper")} && git push -q`);
    await repository.git("update-ref", "-d", "refs/heads/lower");
    await succeeds("git rebase -q --onto origin/HEAD lower && git push -qf");
    expect(await repository.git("log", "--format=%s", "trunk..upper")).toBe("upper");
  });

  test("fetch what was pushed a moment ago, and rebase its branch on it", async () => {
    await succeeds(`${branch("rebased")} && git push -q`);
    const tip = await repository.commit({ "new.txt": "new\n" });
    await succeeds("git fetch -q && git rebase -q origin/trunk && git push -q --force-with-lease");
    expect(await repository.git("rev-parse", "rebased^")).toBe(tip);
  });

  test("rewrite its branch when an earlier first push of it never arrived", async () => {
    await succeeds(`${branch("retried")} && ${commit("second")} && git push -q`);
    const lost = await repository.git("rev-parse", "retried^");
    await world.hub.db.$client`insert into first_pushes (thread_id, repository, name, head, commits)
      select thread_id, repository, name, ${lost}, array[${lost}] from branches where name = 'retried'`;
    await succeeds("git commit -q --amend -m amended && git push -qf");
    expect(await repository.git("log", "--format=%s", "trunk..retried")).toBe("amended\nretried");
  });

  test("add to, but not discard, what a person has put in the place of its branch", async () => {
    await succeeds(`${branch("replaced")} && git push -q`);
    await repository.git("update-ref", "-d", "refs/heads/replaced");
    await repository.commit({ "instead.txt": "theirs\n" }, "replaced");
    await isRefused("git push --force", /someone else/);
    await succeeds(`git fetch -q && git reset -q --hard origin/replaced && ${commit("more")} && git push -q`);
  });

  test("push a large file, from a shallow clone", async () => {
    await succeeds(`git clone -q --depth 1 "$(git remote get-url origin)" /tmp/shallow && cd /tmp/shallow &&
      head -c 5M /dev/urandom >large && ${commit("shallow")} && git push -q origin HEAD:feature/größe`);
    expect(await repository.git("cat-file", "-s", "feature/größe:large")).toBe(String(5 * 2 ** 20));
  });

  test("push for the first time 65 minutes into a turn", async () => {
    const later = () => {
      world.clock.advance(65 * MINUTE_MS);
      return runBash("git push -q");
    };
    await agent.does(runBash(`${branch("late")} && git fetch`), later);
    expect(await repository.commitOf("late")).toBeDefined();
  });
});

describe("the gateway refuses", () => {
  test.each([
    ["the base branch", "HEAD:trunk", /base branch/],
    ["deleting the base branch", ":trunk", /base branch/],
    ["a tag", "HEAD:refs/tags/v2", /only branches/],
    ["moving a tag", "+HEAD:refs/tags/v1", /only branches/],
    ["any other ref", "HEAD:refs/notes/x", /only branches/],
    ["someone else's branch", "+HEAD:theirs", /did not create/],
    ["deleting someone else's branch", ":theirs", /did not create/],
  ])("%s", (_name, refspec, reason) =>
    isRefused(`git fetch -q; ${branch("try")} && git push origin ${refspec}`, reason),
  );

  test("a protected branch", async () => {
    repository.protectedBranches.add("theirs");
    await isRefused(`${branch("guarded")} && git push origin +HEAD:theirs`, /protected/);
    repository.protectedBranches.clear();
  });

  test("another thread's branch", async () => {
    await world.run(project, [runBash(`${branch("sibling")} && git push -q`)]);
    await isRefused(`git fetch -q && git switch -q sibling && ${commit("more")} && git push`, /did not create/);
  });

  test("a branch under the name of a push that was cut off, unless that push had arrived", async () => {
    await succeeds(`${branch("arrived")} && git push -q`);
    await repository.commit({ "review.txt": "a fix\n" }, "arrived");
    await repository.commit({ "taken.txt": "theirs\n" }, "taken");
    // As a crash leaves them. The second push had no commit of its own, so their branch contains its head too.
    await world.hub.db.$client`with made as (delete from branches where name = 'arrived' returning *)
      insert into first_pushes (thread_id, repository, name, head, commits)
      select thread_id, repository, name, commits[1], commits from made
      union all select thread_id, repository, 'taken', ${await repository.commitOf("trunk")}, '{}' from made`;
    await succeeds(`git pull -q --ff-only && ${commit("more")} && git push -q`);
    await isRefused(`git switch -q taken && ${commit("more")} && git push`, /did not create/);
  });

  test("discarding someone else's commits, even after building on them", async () => {
    await succeeds(`${branch("shared")} && git push -q`);
    await repository.commit({ "review.txt": "a fix\n" }, "shared");
    await isRefused("git push --force", /someone else/);
    await isRefused("git push origin :shared", /someone else/);
    await succeeds(`git pull -q --ff-only && ${commit("more")} && git push -q`);
    await isRefused("git push --force origin HEAD~2:shared", /someone else/);
  });

  test.each([
    ["in a file", `echo "key=$S" >leak && ${commit("a")}`],
    ["in base64", `echo "user:$S" | base64 -w 12 >leak && ${commit("a")}`],
    ["in a binary file", `printf '\\0\\377%s' "$S" >leak && ${commit("a")}`],
    ["in a commit before the last", `echo "$S" >leak && ${commit("a")} && rm leak && ${commit("b")}`],
    ["in a commit's message", 'git commit -q --allow-empty -m "$S"'],
    ["in a file's name", `touch "$S" && ${commit("a")}`],
  ])("a secret %s", (_name, leak) => {
    const secret = `S=${world.token.slice(0, 5)}''${world.token.slice(5)}`;
    return isRefused(`${secret}; ${branch("leak")} && ${leak} && git push`, /value of a secret/);
  });

  test("a branch with a secret for its name", () => {
    const name = `${world.token.slice(0, 5)}''${world.token.slice(5)}`;
    return isRefused(`${branch("named")} && git push origin HEAD:${name}`, /value of a secret/);
  });

  test("a repository outside the project", async () => {
    await world.github.createRepository("acme/elsewhere", { "a.txt": "a" });
    await isRefused("git clone git://rouse/acme/elsewhere.git /tmp/elsewhere", /not a repository of project/);
  });

  test("only the refs that break a rule", async () => {
    await agent.sh(`${branch("mixed")} && git push origin HEAD:mixed HEAD:trunk`);
    expect(await repository.git("log", "--format=%s", "trunk..mixed")).toBe("mixed");
  });

  const allowed = { trust: "ordinary", isBranch: true, exists: true, claim: "pointed_at" };
  test.each([
    [{}, undefined],
    [{ trust: "review" }, expect.stringMatching(/not push/)],
    [{ trust: "outsider" }, expect.stringMatching(/not push/)],
    [{ isDeletion: true }, expect.stringMatching(/delete only/)],
  ])("on a branch that it was pointed at, %j", (facts, reason) => {
    expect(refusePush({ ...allowed, ...facts })).toEqual(reason);
  });
});

describe("pull requests", () => {
  test("one that GitHub always refuses shows the real cause, as final", async () => {
    const answer = { status: 403, body: { message: "Resource not accessible by integration" } };
    world.github.faults.inject({ call: /POST .*\/pulls$/, times: 99, answer });
    const [, result] = await agent.does(runBash(branch("forbidden")), openPullRequest);
    expect(result).toMatchObject({ isError: true, text: expect.stringMatching(/403.*not accessible.*final/s) });
  });

  test("a branch gets one, though GitHub's answer is lost and the agent asks again", async () => {
    world.github.faults.inject({ call: /POST .*\/pulls$/, isApplied: true, answer: { status: 502 } });
    const results = await agent.does(runBash(branch("single")), openPullRequest, openPullRequest);
    expect(results.map(({ isError }) => isError)).toEqual([false, false, false]);
    expect(repository.pulls).toMatchObject([{ head: "single", base: "trunk" }]);
  });

  test("the agent is shown the repository's template", async () => {
    const files = { ".github/PULL_REQUEST_TEMPLATE.md": "## Risk and rollback\n" };
    const { cue } = await world.run(await world.project({ files }), [runBash("true")]);
    expect(world.model.requestsWith(cue).at(-1).text).toContain("## Risk and rollback");
  });
});

describe("repositories", () => {
  test("an empty one is checked out, and its pull request fails with the cause", async () => {
    const script = [runBash(`git switch -qc first && ${commit("first")}`), openPullRequest];
    const { results } = await world.run(await world.project({ files: null }), script);
    expect(results).toMatchObject([{ exitCode: 0 }, { isError: true, text: expect.stringMatching(/is empty/) }]);
  });

  test("a private submodule fails with the cause, and the rest is there and set up", async () => {
    const files = { "a.txt": "here", ".gitmodules": '[submodule "lib"]\npath = lib\nurl = ../private.git\n' };
    const outer = await world.project({ files });
    const link = `git update-index --add --cacheinfo 160000,${"1".repeat(40)},lib`;
    await world.run(outer, [runBash(`git switch -qc link && ${link} && git commit -qm link && git push -q`)]);
    await outer.repository.git("update-ref", "refs/heads/main", "link");
    const repositories = { [outer.repository.name]: { initialize: { script: "echo ' and set up' >>a.txt" } } };
    await world.call("environments.save", { projectId: outer.key, repositories });
    const { results } = await world.run(outer, [runBash("cat a.txt")]);
    expect(allOf(results[0])).toMatch(/^here and set up.*acme\/private is not a repository of project/s);
  });

  test("git never prompts for a password", async () => {
    const refuse = String.raw`printf 'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic\r\nContent-Length: 0\r\n\r\n' >/tmp/401`;
    const serve =
      "socat TCP-LISTEN:8401,fork SYSTEM:'cat /tmp/401; cat >/dev/null' & until curl -sm1 -I localhost:8401; do :; done";
    expect((await agent.sh(`${refuse}; ${serve}; git clone http://localhost:8401/x /tmp/x`)).text).toMatch(
      /prompts disabled/,
    );
  });

  test("a plain git remote is cloned and pushed to, and its base branch is refused", async () => {
    const plain = await world.github.createRepository("plain/tool", { "a.txt": "a" });
    await plain.commit({ "b.txt": "b" }, "develop");
    const repositories = [{ name: "plain/tool", url: plain.directory, baseBranch: "develop" }];
    const script = [runBash(`cat b.txt; ${commit("c")} && git push origin HEAD:work HEAD:develop`)];
    const { results } = await world.run(await world.call("projects.create", { key: "PLAIN", repositories }), script);
    expect(results[0].text).toMatch(/^b.*base branch/s);
    expect(await plain.git("log", "--format=%s", "develop..work")).toBe("c");
  });

  test("no credential shows in a remote's address or a failed clone's error", async () => {
    const url = `${world.github.url.replace("//", "//someone:wrong-password@")}/${repository.name}.git`;
    const locked = await world.call("projects.create", { key: "LOCKED", repositories: [{ name: "a/locked", url }] });
    const thread = await world.run(locked, [runBash("true")]);
    expect(allOf(thread.results[0])).toMatch(/a\/locked.*fatal/s);
    const shown = JSON.stringify([
      locked,
      await world.events(thread),
      await succeeds("git remote -v; cat .git/config"),
    ]);
    expect(shown).not.toMatch(/wrong-password|ghs_|x-access-token|\[secret\]/);
  });

  test("a user name in a remote's address is not taken for a secret", async () => {
    const url = `${world.github.url.replace("//", "//developer@")}/${repository.name}.git`;
    const named = await world.call("projects.create", { key: "NAMED", repositories: [{ name: "a/named", url }] });
    await world.run(named, [runBash("true")]);
    await succeeds(`${branch("developer")} && git push -q`);
  });
});
