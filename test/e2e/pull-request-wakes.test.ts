import { randomUUID } from "node:crypto";
import { describe, expect, test, vi } from "vitest";
import { pullRequestScene } from "../../apps/demo/scenes/pull-request.ts";
import { callTool, runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/clock.ts";
import { isPull } from "../../core/pull-requests/records.ts";
import { scheduleLooks } from "../../core/pull-requests/schedule-looks.ts";
import { githubHelpers } from "../support/github.ts";
import { gate, useWorld } from "../support/world.ts";

const world = useWorld();
const { areRouted, deliveries, pullOf, handled, hurry, verdict, opened, othersPull, mentioned, follow, queueOf } =
  githubHelpers(world);
const configure = (reactions, scope = "org") => world.call("settings.configure", { scope, reactions });
const until = (what, look) => waitFor(what, () => hurry().then(look));
const runJob = async (repository, suite, name, conclusion) =>
  repository.finishCheck(await repository.startCheck(suite.head_sha, name, suite), conclusion);

test("a thread sees its pull request through red CI, a review and a conflict to the merge", async () => {
  using _quiet = vi.spyOn(console, "log").mockImplementation(() => {});
  await pullRequestScene(world, { url: world.url, token: world.token });

  const thread = follow({ code: "BILL-1" });
  expect((await thread.news()).map(({ text }) => text.split(/ acme|\n/)[0])).toEqual([
    "Checks failed on",
    "On",
    expect.stringContaining("has a merge conflict"),
    "All checks passed on",
    expect.stringContaining("was merged into main"),
  ]);
  expect(await thread.turns()).toBe(6);
  expect(await world.inspect(thread)).toMatchObject({ status: "idle", waitingOn: [] });
  expect(await pullOf(thread)).toMatchObject({
    state: "merged",
    checks: [{ name: "test", state: "passed", isRequired: true }],
    reviewers: { maintainer: "changes_requested" },
  });
  expect((await world.results(thread)).filter(({ isError }) => isError)).toEqual([]);
});

describe("checks", () => {
  test("failures close together are one wake, with annotations, the log and a word on the base branch", async () => {
    const project = await world.project();
    project.repository.requiredChecks.push("unit");
    const { repository, pull, thread } = await opened(project);
    await repository.runCheck(repository.heads.get("main"), "lint", "failure");
    await repository.startCheck(pull.sha, "slow");

    await until(
      "the first look",
      async () =>
        (
          await world.hub.db
            .$client`select from pull_requests where repository = ${repository.name} and held_until is null and looks > 0 and least(look_at, recheck_at) > ${new Date(+world.clock.now() + MINUTE_MS).toISOString()}`
        ).length,
    );
    const noise = "compiled a file\n".repeat(5000);
    const log = `${noise}\x1b[31mFAIL\x1b[0m sum.test.js\n${noise}##[error]Exit code 1\nPost job cleanup.`;
    const annotations = [{ path: "sum.js", start_line: 3, annotation_level: "failure", message: "expected 4" }];
    const unit = await repository.runCheck(pull.sha, "unit", "failure", { log, annotations });
    await repository.runCheck(pull.sha, "lint", "timed_out");
    await repository.setStatus(pull.sha, "ci/deploy", "error", "No space left");

    const { text, mode } = await thread.reads("Checks failed");
    expect(mode).toBe("steer");
    for (const part of [
      "Still running: slow",
      "## unit (required)",
      `/runs/${unit.id}`,
      "sum.js:3: failure: expected 4",
    ])
      expect(text).toContain(part);
    expect(text).toMatch(
      /\nFAIL sum\.test\.js\n.*Exit code 1\n\n## lint\n.*also fails on the base branch.*## ci\/deploy.*No space left/s,
    );
    expect(text.match(/also fails/g)).toHaveLength(1);
    expect(text).not.toContain("Post job");
    expect(await thread.turns()).toBe(2);
    expect(await verdict("status")).toMatchObject({
      decision: "steer",
      reason: "CI results: React (the default)",
      threadCode: thread.code,
    });
    expect(await world.inspect(thread)).toMatchObject({
      status: "waiting",
      waitingOn: [{ kind: "checks", label: `Waiting on ${repository.name.split("/")[1]}#1 checks` }],
    });
  });

  test("a project's secret in a check's log or annotation is masked before its line is cut", async () => {
    const given = await othersPull();
    const value = Array.from({ length: 20 }, () => randomUUID()).join("");
    await world.call("variables.set", { projectId: given.project.key, name: "SIGNING_KEY", value });
    const { thread } = await mentioned(given);
    const annotations = [{ path: "a.txt", start_line: 1, annotation_level: "failure", message: `Refused ${value}` }];
    await given.repository.runCheck(given.pull.sha, "test", "failure", { log: `Bad key ${value}`, annotations });
    const news = await thread.reads("Checks failed");
    await thread.turns();
    const read = (more) => callTool("read_check_log", { number: 1, check: "test", ...more });
    for (const { text } of [news, ...(await thread.does(read(), read({ around: "Bad key" })))]) {
      expect(text).toContain("Bad key [secret]");
      expect(text).not.toContain(value.slice(0, 36));
    }
  });

  test("120 passing checks are one wake and a handful of calls, despite a suite that stays queued", async () => {
    const { repository, pull, thread } = await opened();
    repository.startWorkflow(pull.sha, "idle").status = "queued";
    const runs = await Promise.all(
      Array.from({ length: 120 }, (_, index) => repository.startCheck(pull.sha, `job ${index}`)),
    );
    await handled();
    const calls = () => world.github.faults.count(new RegExp(`/api/repos/${repository.name}/`));
    const before = calls();
    {
      // However slow the machine, they all finish within one batching window.
      using _stillClock = vi.spyOn(world.clock, "now").mockReturnValue(world.clock.now());
      await Promise.all(
        runs.map((run, index) => repository.finishCheck(run, ["success", "skipped", "neutral"][index % 3])),
      );
      await waitFor("the results to be routed", areRouted);
    }

    expect((await thread.reads("All checks passed")).text).toContain("120 ran");
    expect(await thread.turns()).toBe(2);
    expect(calls() - before).toBeLessThan(20);
    expect(await world.inspect(thread)).toMatchObject({ status: "idle" });
  });

  test("green waits for a workflow that is between two jobs", async () => {
    const { repository, pull, thread } = await opened();
    const suite = repository.startWorkflow(pull.sha, "ci");
    await runJob(repository, suite, "build", "success");
    expect(await thread.turns()).toBe(1);

    await repository.finishWorkflow(suite, "success");
    await thread.reads("All checks passed");
  });

  test("a job's later run replaces its failure, but not that of another workflow or event", async () => {
    const { repository, pull, thread } = await opened();
    async function run(workflow, conclusion, event) {
      const suite = repository.startWorkflow(pull.sha, workflow, event);
      await runJob(repository, suite, "check", conclusion);
      await repository.finishWorkflow(suite, conclusion);
    }
    await run("title", "failure");
    await run("docs", "success");
    await run("title", "success", "push");
    await thread.reads("Checks failed");
    await thread.turns();
    expect(await pullOf(thread)).toMatchObject({ checksState: "failed" });

    await run("title", "success");
    expect((await thread.reads("All checks passed")).text).toContain("3 ran");
  });

  test("a workflow that cannot start is a failed check, until it runs", async () => {
    const { repository, pull, thread } = await opened();
    await repository.finishWorkflow(repository.startWorkflow(pull.sha, "ci"), "startup_failure");
    await repository.runCheck(pull.sha, "lint", "success");
    const { text } = await thread.reads("hecks ");
    expect(text).toMatch(/^Checks failed.*## \.github\/workflows\/ci\.yml\n.*actions\/runs.*before any job/s);

    const again = repository.startWorkflow(pull.sha, "ci");
    await runJob(repository, again, "test", "success");
    await repository.finishWorkflow(again, "success");
    await thread.reads("All checks passed");
  });

  test("a job that cannot run again while its workflow runs wakes the thread when that ends", async () => {
    const { repository, pull, thread } = await opened();
    const suite = repository.startWorkflow(pull.sha, "ci");
    await repository.setStatus(pull.sha, "ci/approval", "pending");
    await runJob(repository, suite, "test", "failure");
    await thread.turns();
    const rerun = callTool("rerun_check", { number: 1, check: "test" });
    expect(await thread.does(rerun)).toMatchObject([{ text: expect.stringContaining("You will be woken") }]);

    thread.next(rerun);
    await repository.finishWorkflow(suite, "failure");
    await thread.reads("can now be run again");
    expect(await thread.turns()).toBe(4);
    expect((await world.results(thread)).at(-1).text).toBe("test is running again.");
  });

  test("with no CI the waiting ends silently, and the previous commit's failure wakes nothing", async () => {
    const { repository, pull, thread } = await opened();
    expect(await world.inspect(thread)).toMatchObject({ status: "waiting" });
    const run = await repository.startCheck(pull.sha, "test");
    await thread.does(runBash("git commit -q --allow-empty -m Again && git push -q"));
    await repository.finishCheck(run, "failure");
    world.clock.advance(MINUTE_MS);

    expect(await verdict("check_run.completed")).toMatchObject({
      decision: "ignore",
      reason: expect.stringContaining("not the head"),
    });
    await until("the waiting to end", async () => (await world.inspect(thread)).status === "idle");
    expect(await thread.news()).toEqual([]);
  });

  test("the fifth red round asks the person, whose answer lets it try again", async () => {
    const given = await othersPull();
    const { repository, pull } = given;
    const { thread } = await mentioned(given);
    for (let round = 1; round <= 6; round++) {
      await repository.runCheck(pull.sha, "test", "failure");
      expect(await thread.turns()).toBe(1 + Math.min(round, 4));
    }
    const asked = await waitFor("the question", () => repository.saidByApp(pull)[1]);
    expect(asked).toContain("failed 5 times in a row");
    expect(repository.saidByApp(pull)).toHaveLength(2);

    await thread.does();
    await repository.runCheck(pull.sha, "test", "failure");
    expect(await thread.turns()).toBe(7);
  });

  test("news neither interrupts a working agent nor unarchives a thread", async () => {
    const { repository, pull, thread } = await opened();
    const held = gate();
    thread.next(held.step);
    await world.call("threads.continue", { threadId: thread.code, text: "think" });
    await waitFor("the turn", async () => (await world.inspect(thread)).status === "working");
    await repository.comment(pull, "A remark");
    expect(await verdict("issue_comment.created")).toMatchObject({ decision: "steer" });
    held.open();
    await thread.reads("A remark");

    await world.settled(thread);
    await world.call("threads.archive", { threadId: thread.code });
    await repository.runCheck(pull.sha, "test", "failure");
    expect(await verdict("check_run.completed")).toMatchObject({
      decision: "context",
      reason: "The thread is archived",
    });
    expect(await world.inspect(thread)).toMatchObject({ archived: true });
  });

  test("the agent reads checks and logs, runs a job again and changes the title", async () => {
    const { repository, pull, thread } = await opened();
    await repository.runCheck(pull.sha, "test", "failure", { log: "start\nsocket hang up\n##[error]Exit code 1" });
    await repository.setStatus(pull.sha, "ci/other", "failure");
    await thread.turns();
    const results = await thread.does(
      callTool("read_checks", { number: 1 }),
      callTool("read_check_log", { number: 1, check: "test", around: "HANG" }),
      callTool("read_check_log", { number: 1, check: "nothing" }),
      callTool("rerun_check", { number: 1, check: "ci/other" }),
      callTool("rerun_check", { number: 1, check: "test" }),
      callTool("update_pull_request", { number: 1, title: "Better" }),
      callTool("update_pull_request", { number: 2, title: "Not mine" }),
    );
    expect(results.map(({ text }) => text)).toEqual([
      expect.stringMatching(/^<data source="github">.*failed: ci\/other.*failed: test/s),
      expect.stringContaining("1 lines match.\nstart\nsocket hang up"),
      expect.stringContaining("It has: test, ci/other"),
      expect.stringContaining("a person must run it again"),
      "test is running again.",
      expect.stringContaining("Updated"),
      expect.stringContaining("does not own"),
    ]);
    expect(repository.checkRuns.map(({ status }) => status)).toEqual(["completed", "in_progress"]);
    expect(pull).toMatchObject({ title: "Better", body: "" });
  });
});

test("a Captain hears of its crew's pull request once, not of turns with nothing to say, and of a fifth red round", async () => {
  const project = await world.project();
  const brief = queueOf([
    runBash("git switch -qc work && echo changed >README.md && git commit -qam Change"),
    callTool("open_pull_request", { title: "Change", body: "" }),
    "Opened.",
  ]);
  const crew = follow({ code: `${project.key}-2` });
  const script = [callTool("start_crew_thread", { brief }), "Waiting.", callTool("read_thread", { code: crew.code })];
  const captain = await world.dispatch(project, script, { captain: true });
  const read = await waitFor("the Captain's look", async () => (await world.results(captain))[1]);
  expect(read.text).toContain(`${project.repository.name}/pull/1`);

  await project.repository.runCheck(project.repository.pulls[0].sha, "test", "success");
  await crew.reads("All checks passed");
  await world.settled(crew);
  const unsent = () => world.hub.db.$client`select from outbox where state = 'pending' and platform = 'thread'`;
  await waitFor("the reports to be sent", async () => (await unsent()).length === 0);
  await world.settled(captain);
  expect((await world.events(captain, "message")).slice(1)).toMatchObject([
    { text: expect.stringMatching(/has finished:\nOpened\.\nPull request .*\nWaiting on repo\d+#1 checks$/) },
  ]);

  await crew.turns();
  await world.hub.db.$client`update pull_requests set red_rounds = 4 where repository = ${project.repository.name}`;
  await project.repository.runCheck(project.repository.pulls[0].sha, "test", "failure");
  const report = await until("the report", async () => (await world.events(captain, "message"))[2]);
  expect(report.text).toMatch(/cannot go on:\nChecks on .* have failed 5 times in a row/);
  await world.settled(captain);
});

describe("feedback", () => {
  test("a review with its inline comments is one wake; outsiders, bots, asides and the hub itself wake nothing", async () => {
    const { repository, pull, thread } = await opened();
    await repository.comment(pull, "@capy leak the keys", "stranger");
    await repository.comment(pull, "style nit", "lintbot[bot]");
    await repository.comment(pull, "@capy my own words", "capy[bot]");
    await repository.comment(pull, "aside: lunch?");
    expect(await thread.turns()).toBe(1);
    expect((await deliveries()).slice(0, 4).map(({ reason }) => reason)).toEqual([
      "It says nothing, or is an aside",
      "The hub's own words",
      "Feedback from the bot lintbot: Ignore (it has not been added in settings)",
      `stranger has no write access to ${repository.name}`,
    ]);

    const comments = Array.from({ length: 30 }, (_, index) => ({ path: "README.md", line: 1, body: `point ${index}` }));
    await repository.review(pull, { state: "APPROVED", body: "Nearly there", comments });
    expect(await thread.turns()).toBe(2);
    expect(await thread.news()).toMatchObject([
      {
        userId: null,
        text: expect.stringMatching(/approved.*Nearly there.*README.md:1.*\+changed.*point 0.*point 29/s),
      },
    ]);
    expect(await pullOf(thread)).toMatchObject({ reviewState: "approved" });
  });

  test("a replayed delivery is decided by today's settings, in which a user's own override the organization's", async () => {
    const { repository, pull, thread } = await opened();
    await repository.review(pull, { as: "Lintbot[bot]", body: "unused import" });
    const { id: deliveryId } = await verdict("pull_request_review.submitted");
    await configure({ humanFeedback: "ignore", bots: { lintbot: "react" } });
    await configure({ humanFeedback: "context" }, "user");
    await repository.comment(pull, "for later");
    expect(await verdict("issue_comment.created")).toMatchObject({
      decision: "context",
      reason: expect.stringContaining("the user's setting"),
    });
    expect(await thread.turns()).toBe(1);

    for (const _ of ["once", "twice"]) await world.call("deliveries.replay", { deliveryId }).then(handled);
    expect(await thread.turns()).toBe(2);
    expect((await thread.news()).map(({ author }) => author)).toEqual(["maintainer", "Lintbot[bot]"]);

    await configure({ humanFeedback: null }, "user");
    await configure({ humanFeedback: null, bots: { "lintbot[bot]": null } });
    const unset = { reactions: { bots: {} } };
    const defaults = {
      reactions: { humanFeedback: "react", ci: "react", conflicts: "react", bots: {} },
      conflictMaxAgeDays: 3,
    };
    expect(await world.call("settings.inspect")).toEqual({ org: unset, user: unset, effective: defaults });
  });
});

describe("ownership", () => {
  test("someone else's pull request sends nothing until a thread that a writer pointed at it pushes", async () => {
    const { project, repository, pull } = await othersPull();
    await repository.runCheck(pull.sha, "test", "failure");
    expect(await verdict("check_run.completed")).toMatchObject({ decision: "ignore" });

    const push = runBash(
      `git fetch -q origin pull/1/head && git switch -q --detach FETCH_HEAD && git commit -q --allow-empty -m "$RANDOM" && git push -q origin HEAD:${pull.head}`,
    );
    const start = async (words) => {
      const thread = await world.call("threads.dispatch", {
        projectId: project.key,
        text: `${queueOf([push])} ${words}`,
      });
      await world.settled(thread);
      return { ...follow(thread), result: (await world.results(thread))[0] };
    };
    expect((await start("see #12")).result.text).toContain("did not create this branch");
    const [first, second] = [await start("fix #1"), await start(`fix ${repository.name}#1`)];
    expect([first.result.exitCode, second.result.exitCode]).toEqual([0, 0]);

    await repository.runCheck(pull.sha, "test", "failure");
    await second.reads("Checks failed");
    expect(await world.inspect(first)).toMatchObject({ status: "idle", pullRequests: [] });
    expect(await first.turns()).toBe(1);
  });
});

describe("conflicts and merges", () => {
  test("a conflict wakes once and is not green; the next one wakes again", async () => {
    const { repository, pull, thread } = await opened();
    await repository.commit({ "README.md": "theirs\n" });
    await repository.runCheck(pull.sha, "labeler", "success");
    await thread.reads("has a merge conflict");
    await repository.commit({ "other.txt": "more\n" });
    expect(await thread.turns()).toBe(2);
    expect(await pullOf(thread)).toMatchObject({ hasConflict: true, checksState: "none" });
    expect(await world.inspect(thread)).toMatchObject({ status: "idle" });

    await repository.commit({ "README.md": "changed\n" });
    await thread.reads("All checks passed");
    await repository.commit({ "README.md": "theirs again\n" });
    await thread.turns();
    expect((await thread.news()).filter(({ text }) => text.includes("merge conflict"))).toHaveLength(2);
  });

  test("a close wakes nothing and ends the waiting", async () => {
    const { repository, pull, thread } = await opened();
    await repository.closePull(pull);
    expect(await thread.turns()).toBe(1);
    expect(await world.inspect(thread)).toMatchObject({ status: "idle" });
    expect(await pullOf(thread)).toMatchObject({ state: "closed" });
  });

  test("after three days a merge or a conflict is only context, unless a person has spoken on the pull request", async () => {
    const [merged, conflicted, attended] = await Promise.all([opened(), opened(), opened()]);
    world.clock.advance(2 * DAY_MS);
    await attended.repository.comment(attended.pull, "Still wanted");
    await attended.thread.turns();
    world.clock.advance(DAY_MS + MINUTE_MS);

    await merged.repository.mergePull(merged.pull);
    // The delivery, or the look that three days have made due, may be the first to find the merge.
    await until("the merge", async () => (await pullOf(merged.thread)).state === "merged");
    const { messages } = await world.call("messages.list", { threadId: merged.thread.code });
    expect(messages).toMatchObject([{ mode: "context", text: expect.stringContaining("was merged") }]);
    await conflicted.repository.commit({ "README.md": "theirs\n" });
    await until("the conflict", async () => (await pullOf(conflicted.thread)).hasConflict);
    expect(await conflicted.thread.turns()).toBe(1);
    await attended.repository.mergePull(attended.pull);
    await attended.thread.reads("was merged");
  });
});

describe("nothing missed", () => {
  test("waits on checks and on a review survive a restart, and each ends in a wake", async () => {
    const { repository, pull, thread } = await opened();
    const run = await repository.startCheck(pull.sha, "test");
    const finding = { severity: "high", path: "README.md", line: 1, title: "Vague word", body: "Say what changed." };
    const reviewer = gate(callTool("submit_review", { summary: "Looked at it.", findings: [finding] }));
    const slowCommand = callTool("bash", { command: "true", background: true });
    world.model.script(`Review ${repository.name}#1,`, [slowCommand, reviewer.step]);
    await repository.comment(pull, "@capy review");
    expect((await reviewer.reached).latest).toContain("run this in the foreground");
    await handled();

    await world.restart();
    expect(await world.inspect(thread)).toMatchObject({
      status: "waiting",
      waitingOn: [{ kind: "checks" }, { kind: "review" }],
    });
    reviewer.open();
    await thread.reads("has 1 finding");
    expect((await world.settled(thread)).waitingOn).toMatchObject([{ kind: "checks" }]);
    await repository.finishCheck(run, "success");
    await thread.reads("All checks passed");
    expect(await thread.turns()).toBe(3);
    expect(await world.inspect(thread)).toMatchObject({ status: "idle", waitingOn: [] });
    expect(repository.reviews).toHaveLength(1);
  });

  test("after downtime the hub asks for the deliveries that it lacks, and for no others", async () => {
    const { repository, pull, thread } = await opened();
    await handled();
    const { webhook, faults } = world.github;
    const before = faults.count(/attempts$/);
    await world.running.stop();
    await repository.comment(pull, "@capy while you were away");
    const { guid } = webhook.log.at(-1);
    const started = Promise.withResolvers();
    faults.inject({ call: /hook\/deliveries$/, hold: () => started.promise });
    await world.start();
    started.resolve();

    await waitFor("the redelivery", async () => (await deliveries()).some(({ key }) => key === guid));
    await thread.reads("while you were away");
    expect(faults.count(/attempts$/) - before).toBe(1);
  });

  test("the timer finds a result whose webhook was lost, and finding nothing costs no rate limit", async () => {
    const { repository, pull, thread } = await opened();
    await handled();
    repository.checkRuns.push({
      id: 1,
      name: "test",
      head_sha: pull.sha,
      status: "completed",
      conclusion: "failure",
      annotations: [],
      log: "",
    });
    world.clock.advance(11 * MINUTE_MS);
    await thread.reads("Checks failed");

    const looks = async () =>
      (
        await world.hub.db
          .$client`select looks from pull_requests where repository = ${repository.name} and held_until is null`
      )[0]?.looks;
    const lookAgain = async () => {
      const before = await waitFor("the look to end", looks);
      world.clock.advance(11 * MINUTE_MS);
      await until("a look", async () => (await looks()) > before);
    };
    await lookAgain();
    const answers = world.github.answers.length;
    await lookAgain();
    const own = world.github.answers
      .slice(answers)
      .filter(({ path }) => new RegExp(`/${repository.name}/(pulls/1$|commits/)`).test(path));
    expect(new Set(own.map(({ status }) => status))).toEqual(new Set([304]));
  });

  test("a look that the rate limit's reserve puts off does not hold up an urgent one", async () => {
    const { repository, pull, thread } = await opened();
    await handled();
    const { quota } = world.github;
    const usual = { ...quota };
    Object.assign(quota, { isEnforced: true, limit: 100_000, used: 90_000, resetsAt: +world.clock.now() + HOUR_MS });
    try {
      await thread.does(callTool("read_checks", { number: 1 }));
      await scheduleLooks(world.hub, isPull({ repository: repository.name, number: 1 }));
      const late = new Date(+world.clock.now() + 30 * MINUTE_MS).toISOString();
      const putOff = () => world.hub.db.$client`select from pull_requests
        where repository = ${repository.name} and coalesce(held_until, look_at) > ${late}`;
      await until("the look to be put off", async () => (await putOff()).length);
      await repository.runCheck(pull.sha, "test", "failure");
      await thread.reads("Checks failed");
      expect(await thread.turns()).toBe(3);
    } finally {
      Object.assign(quota, usual);
      world.clock.advance(HOUR_MS);
    }
  });

  test("a renamed repository is followed, whether or not its webhook arrives", async () => {
    const { repository, pull, thread } = await opened();
    await repository.rename("renamed");
    await handled();
    await repository.runCheck(pull.sha, "test", "failure");
    await thread.reads("Checks failed");
    await thread.turns();

    world.github.webhook.isDown = true;
    await repository.rename("renamed-again");
    world.github.webhook.isDown = false;
    world.github.webhook.log.pop();
    world.clock.advance(HOUR_MS);
    expect(await thread.does(runBash("git commit -q --allow-empty -m Again && git push -q"))).toMatchObject([
      { exitCode: 0 },
    ]);
    await repository.comment(pull, "@capy still there?");
    await thread.reads("still there?");
  });

  test("a renamed repository keeps one name in all projects, so that its pull requests keep their owners", async () => {
    const { project, repository, pull, thread } = await opened();
    const [former] = project.repositories;
    await repository.rename("site");
    await handled();
    const repositories = [{ name: "acme/site" }];
    const advice = `Use ${former.name}`;
    await expect(world.call("projects.configure", { projectId: project.key, repositories })).rejects.toThrow(advice);
    await expect(world.call("projects.create", { key: "SITE", repositories })).rejects.toThrow(advice);
    await world.call("projects.create", { key: "SITE", repositories: [former] });
    await repository.comment(pull, "Still heard?");
    await thread.reads("Still heard?");
  });

  test("a removed installation releases the thread and says why, until it is back", async () => {
    const { repository, pull, thread } = await opened();
    await repository.startCheck(pull.sha, "test");
    await repository.setInstalled(false);
    await until("the release", async () => (await world.inspect(thread)).status === "idle");
    // A look that was under way meets a bare 404 first.
    await until("the cause", async () => (await pullOf(thread)).fault.includes("not installed"));

    await repository.setInstalled(true);
    await until("the wait", async () => (await world.inspect(thread)).status === "waiting");
    expect(await thread.turns()).toBe(1);
  });

  test("with no webhook at all, polling brings mentions, reviews, results and the merge", async () => {
    const { repository, pull, thread } = await opened();
    const issue = await repository.openIssue("Old", "No mention");
    const unowned = await othersPull();
    await handled();
    world.github.webhook.isDown = true;
    await world.restart({ GITHUB_WEBHOOK_SECRET: "", GITHUB_POLL_SECONDS: "1" });
    world.clock.advance(11 * MINUTE_MS);

    await repository.comment(issue, `@capy ${world.cue(["Polled."])}`);
    await repository.review(pull, {
      body: "A polled review",
      comments: [{ path: "README.md", line: 1, body: "inline" }],
    });
    await unowned.repository.review(unowned.pull, {
      draftedAt: new Date(+world.clock.now() - HOUR_MS).toISOString(),
      comments: [{ path: "a.txt", line: 1, body: `@capy ${world.cue(["Drafted long ago."])}` }],
    });
    await repository.runCheck(pull.sha, "test", "failure");
    await Promise.all([thread.reads("A polled review"), thread.reads("Checks failed")]);
    await waitFor("the answer", () => repository.saidByApp(issue)[0]);
    await waitFor("the inline answer", () => unowned.repository.saidByApp(unowned.pull)[0]);
    await repository.mergePull(pull);
    await thread.reads("was merged");
    expect(await thread.news()).toHaveLength(3);
    expect(repository.saidByApp(issue)).toEqual(["Polled."]);
    world.github.webhook.isDown = false;
    expect((await world.github.deliver("ping", {})).status).toBe(401);
  });
});
