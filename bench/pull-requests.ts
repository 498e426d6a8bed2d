import { eq, sql } from "drizzle-orm";
import { call } from "../apps/cli/hub-client.ts";
import { startHub } from "../apps/cli/start-hub.ts";
import type { PullRequest } from "../apps/demo/simulators/github/records.ts";
import { setStage } from "../apps/demo/stage.ts";
import { waitFor } from "../apps/demo/wait-for.ts";
import { fromNow, HOUR_MS, MINUTE_MS } from "../core/clock.ts";
import { pullRequests } from "../core/git/tables.ts";
import { watchPullRequest } from "../core/pull-requests/ownership.ts";
import { BATCH_MS } from "../core/pull-requests/plan-look.ts";
import { only } from "../core/store/database.ts";
import { threads } from "../core/threads/tables.ts";
import { deliveries } from "../core/wakes/tables.ts";
import { type Report, sample } from "./measure.ts";

const HOURLY_LIMIT = 5000;

export async function run(report: Report): Promise<void> {
  let skippedMs = 0;
  const clock = { now: () => new Date(Date.now() + skippedMs) };
  await using resources = new AsyncDisposableStack();
  const stage = resources.adopt(await setStage({ clock }), (set) => set.strike());
  const { hub, url } = resources.adopt(await startHub(stage.env, "all", clock), (running) => running.stop());
  stage.sendWebhooksTo(url);
  const { github, model } = stage;
  const address = { url, token: stage.token };
  const repository = await github.createRepository("acme/bench", { "README.md": "# Bench\n" });
  await call(address, "projects.create", { key: "B", repositories: [{ name: repository.name }] });
  const { id: threadId } = await call(address, "threads.dispatch", { projectId: "B", text: "Watch these" });
  const thread = only(await hub.db.select().from(threads).where(eq(threads.id, threadId)));

  async function isAtRest(): Promise<boolean> {
    const soon = fromNow(clock, BATCH_MS).toISOString();
    const { heldUntil, lookAt, recheckAt } = pullRequests;
    const counts = await Promise.all([
      hub.db.$count(deliveries, eq(deliveries.state, "pending")),
      hub.db.$count(pullRequests, sql`${heldUntil} is not null or least(${lookAt}, ${recheckAt}) <= ${soon}`),
      hub.db.$count(threads, sql`${threads.isDue} or ${threads.openTurn} is not null`),
    ]);
    return counts.every((count) => count === 0);
  }
  const rest = () => waitFor("the hub to come to rest", isAtRest, HOUR_MS);

  /** What `work` costs, up to when the hub has nothing left to do. */
  async function cost(work: () => Promise<unknown>) {
    await rest();
    const [answers, requests] = [github.answers.length, model.requests.length];
    await work();
    await rest();
    const calls = github.answers.slice(answers);
    const charged = calls.filter(({ status }) => status !== 304).length;
    return { calls: calls.length, charged, turns: model.requests.length - requests };
  }

  async function openOwned(): Promise<PullRequest> {
    const head = `branch-${repository.nextNumber}`;
    await repository.commit({ [`${head}.txt`]: head }, head);
    const pull = await repository.openPull({ head });
    await watchPullRequest(hub, thread, repository.name, pull.number);
    return pull;
  }

  async function timeToModel(event: () => Promise<unknown>, cue: string): Promise<number> {
    await rest();
    await call(address, "threads.continue", { threadId, text: "Go on" }).then(rest);
    const began = performance.now();
    await event();
    return (await waitFor("the model call", () => model.requestsWith(cue)[0])).at - began;
  }

  const pull = await openOwned();
  const checkCount = report.size(120, 12);
  await rest();
  const runs = await Promise.all(
    Array.from({ length: checkCount }, (_, index) => repository.startCheck(pull.sha, `job ${index}`)),
  );
  const green = await cost(async () => {
    for (const started of runs) await repository.finishCheck(started, "success");
  });
  report.add({
    name: `${checkCount} checks finish: turns`,
    samples: [green.turns],
    unit: "count",
    target: { atLeast: 1, atMost: 1 },
  });
  report.add({
    name: `${checkCount} checks finish: GitHub calls`,
    samples: [green.calls],
    unit: "count",
    target: { atMost: 10 },
  });

  let events = 0;
  const rounds = report.size(15, 1);
  const comments = await sample(rounds, () =>
    timeToModel(() => repository.comment(pull, `remark-${events}.`), `remark-${++events}.`),
  );
  report.add({
    name: "A comment to the model call that reads it",
    samples: comments,
    unit: "ms",
    target: { atMost: 100 },
  });
  const failures = await sample(rounds, async () => {
    const started = await repository.startCheck(pull.sha, `check-${++events}.`);
    const fail = () => repository.finishCheck(started, "failure", { log: "FAIL" });
    return (await timeToModel(fail, `## ${started.name}`)) - BATCH_MS;
  });
  report.add({
    name: "A failed check to the model call, less the 2 s window",
    samples: failures,
    unit: "ms",
    target: { atMost: 100 },
  });

  const pullCount = report.size(200, 12);
  while (repository.pulls.length < pullCount) await openOwned();
  const push = () => repository.commit({ "README.md": `# Bench ${++events}\n` });
  const one = await cost(push);
  const name = `${pullCount} owned pull requests`;
  report.add({
    name: `A push under ${name}: calls charged`,
    samples: [one.charged],
    unit: "count",
    target: { atMost: HOURLY_LIMIT / 10 },
  });
  const minutes = report.size(60, 2);
  const busy = await cost(async () => {
    for (let minute = 0; minute < minutes; minute++) {
      skippedMs += MINUTE_MS;
      await push().then(rest);
    }
  });
  const title = `A push a minute for ${minutes} minutes under ${name}: calls charged`;
  report.add({ name: title, samples: [busy.charged], unit: "count", target: { atMost: HOURLY_LIMIT * 0.8 } });
}
