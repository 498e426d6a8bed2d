import { randomUUID } from "node:crypto";
import { callTool, runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { BATCH_MS } from "../../core/pull-requests/plan-look.ts";

const STEP_MS = BATCH_MS / 4;

/** Ways to get a thread that owns a pull request, and to see what reaches it. */
export function githubHelpers(world) {
  const sql = (...query) => world.hub.db.$client(...query);
  const areRouted = async () => (await sql`select from deliveries where state = 'pending' limit 1`).length === 0;
  const deliveries = async (input = {}) => (await world.call("deliveries.list", { limit: 1000, ...input })).deliveries;
  const pullOf = async (thread) => (await world.call("pullRequests.list", { threadId: thread.code })).pullRequests[0];

  /** Waits until every delivery has its last verdict, and moves the clock past batching windows on the way. */
  const handled = () =>
    waitFor("the deliveries to be handled", async () => {
      const open = await sql`select state from deliveries where state = 'pending' or decision = 'batch'`;
      if (open.length > 0 && open.every(({ state }) => state !== "pending")) await hurry();
      return open.length === 0;
    });

  /** Moves the clock towards the looks that are about to be due, but never past work that is under way. */
  async function hurry() {
    const now = world.clock.now();
    const due =
      await sql`select key, least(look_at, recheck_at) <= ${now.toISOString()} as "isOverdue" from pull_requests
      where held_until is null and least(look_at, recheck_at) < ${new Date(+now + BATCH_MS + 100).toISOString()}`;
    if (due.length > 0 && !due.some(({ isOverdue }) => isOverdue) && (await areRouted())) {
      await sql`update threads set lease_until = lease_until + ${STEP_MS} * interval '1 millisecond'
        where id in (select id from threads where lease_until is not null for no key update skip locked)`;
      world.clock.advance(STEP_MS);
    }
    for (const { key } of due) world.hub.doorbell.ring("pull-request-looks", key);
  }

  /** The latest delivery of a kind, once it is decided. */
  async function verdict(event) {
    await handled();
    return (await deliveries()).find((delivery) => delivery.event === event);
  }

  /** A thread that is followed from outside: `next` queues the model's answers, and `news` is what it has read. */
  function follow(thread, answers = []) {
    const news = async () => (await world.events(thread, "message")).filter(({ source }) => source === "github");
    return {
      ...thread,
      news,
      next: (...steps) => answers.push(...steps),
      reads: (words) =>
        waitFor(`${thread.code} to read "${words}"`, async () => {
          await hurry();
          return (await news()).find(({ text }) => text.includes(words));
        }),
      async turns() {
        await handled();
        await world.settled(thread);
        return (await world.events(thread, "turn_started")).length;
      },
      /** Has the agent take these steps, and gives their results. */
      async does(...steps) {
        const before = (await world.results(thread)).length;
        answers.push(...steps);
        await world.call("threads.continue", { threadId: thread.code, text: "go on" });
        await world.settled(thread);
        return (await world.results(thread)).slice(before);
      },
    };
  }

  /** A cue for a model that gives the queued answers, and is silent when there are none. */
  function queueOf(answers) {
    const given = {};
    return world.cue((request) => {
      given[request.text] ??= answers.shift() ?? "";
      const answer = given[request.text];
      return typeof answer === "function" ? answer(request) : answer;
    });
  }

  /** A maintainer's pull request, which no thread owns. */
  async function othersPull(given = {}, files = { "a.txt": "one\ntwo\n" }) {
    const project = given.project ?? (await world.project());
    const head = `branch-${randomUUID().slice(0, 8)}`;
    await project.repository.commit(files, head);
    return {
      project,
      repository: project.repository,
      pull: await project.repository.openPull({ head, ...given, project: undefined }),
    };
  }

  /** A thread that has opened a pull request. */
  async function opened(project = undefined) {
    const home = project ?? (await world.project());
    const answers = [
      runBash("git switch -qc work && echo changed >README.md && git commit -qam Change"),
      callTool("open_pull_request", { title: "Change", body: "" }),
      "Opened.",
    ];
    const started = await world.call("threads.dispatch", { projectId: home.key, text: queueOf(answers) });
    await world.settled(started);
    await waitFor("the deliveries about its opening", areRouted);
    const { repository } = home;
    return { project: home, repository, pull: repository.pulls.at(-1), thread: follow(started, answers) };
  }

  /** A thread that a mention has started on an issue or a pull request. */
  async function mentioned({ repository, pull }, answers = ["Here."], say = (text) => repository.comment(pull, text)) {
    const cue = queueOf(answers);
    const said = await say(`@capy ${cue}`);
    await handled();
    const code = (await deliveries()).find(
      ({ threadCode, conversation }) => threadCode && conversation.endsWith(`${repository.name}#${pull.number}`),
    )?.threadCode;
    await world.settled({ code });
    return { said, cue, thread: follow({ code }, answers) };
  }

  return { areRouted, deliveries, pullOf, handled, hurry, verdict, follow, queueOf, othersPull, opened, mentioned };
}
