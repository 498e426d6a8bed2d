import * as fc from "fast-check";
import { expect, test } from "vitest";
import { waitFor } from "../../../apps/demo/wait-for.ts";
import { mergeUsers } from "../../../core/access/link/merge-users.ts";
import { FIRST_ADMIN_ID } from "../../../core/access/tokens.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../core/clock.ts";
import { wordsJob } from "../../../core/threads/words.ts";
import { readPages } from "../../support/read-pages.ts";
import { tell } from "../../support/spine.ts";
import { gate, useWorld } from "../../support/world.ts";

const world = useWorld();

async function newMember() {
  const { id } = await world.call("users.create", { name: "A Member" });
  return { id, token: (await world.call("tokens.create", { name: "test", userId: id })).token };
}

async function find(input, token = world.token) {
  const found = await readPages((name, page) => world.call(name, page, token), "threads", input);
  return found.map(({ code }) => code);
}

/** Waits for the background job. */
function indexed({ code }) {
  return waitFor(`${code} to be indexed`, async () => {
    world.clock.advance(MINUTE_MS);
    return (await world.hub.db.$client`select from threads where code = ${code} and is_indexed`).count;
  });
}

test("a thread is found by all that it has read, at work, at rest, archived, and under a new owner", async () => {
  const [owner, heir] = [await newMember(), await newMember()];
  const project = await world.project({ repositories: [] });
  const held = gate();
  const text = `${world.cue(["Done.", held.step, "Done."])}\n\nThe invoices are late.`;
  const thread = await world.call("threads.dispatch", { projectId: project.key, text }, owner.token);
  async function isFoundBeforeAndAfterIndexing(input, token = undefined) {
    expect(await find(input, token)).toEqual([thread.code]);
    await indexed(thread);
    expect(await find(input, token)).toEqual([thread.code]);
  }
  await world.settled(thread);
  await isFoundBeforeAndAfterIndexing({ search: "Invoice" });

  world.clock.advance(40 * DAY_MS);
  await tell(world, thread, "So are the refunds.");
  await held.reached;
  const { messageId } = await tell(world, thread, "Forget the vouchers.", "queue");
  await world.call("messages.withdraw", { threadId: thread.code, messageId });
  expect(await find({ search: "refund invoices" })).toEqual([thread.code]);
  held.open();
  await world.settled(thread);
  await isFoundBeforeAndAfterIndexing({ search: "refund invoices" });
  for (const search of ["voucher", "refund voucher", "the", "'; --"]) expect(await find({ search })).toEqual([]);

  await world.call("threads.archive", { threadId: thread.code });
  await isFoundBeforeAndAfterIndexing({ search: "refund", archived: true });
  await world.hub.db.transaction((tx) => mergeUsers(tx, heir.id, owner.id));
  await isFoundBeforeAndAfterIndexing({ search: "refund", mine: true }, heir.token);
});

test("any search gives every match that the user may see, once and in order", async () => {
  const member = await newMember();
  const projects = await Promise.all(
    [[member.id], null, []].map((members) => world.project({ repositories: [], ...(members && { members }) })),
  );
  const words = fc.subarray(["apple", "birch", "cedar"]);
  const anyThread = fc.record({
    project: fc.constantFrom(...projects),
    ownerId: fc.constantFrom(member.id, FIRST_ADMIN_ID),
    // Some fall on one day, and some on one moment.
    hoursAgo: fc.oneof(fc.nat(30), fc.nat(24 * 150)),
    archived: fc.boolean(),
    isHidden: fc.constantFrom(true, false, false, false),
    isLeftUnindexed: fc.constantFrom(true, false, false, false),
    title: words,
    said: words,
  });
  const now = world.clock.now().getTime();
  const seeded = (await fc.sample(anyThread, { seed: 1, numRuns: 200 })).map((thread, n) => ({
    ...thread,
    n,
    code: `X-${n}`,
  }));
  for (const { code, project, ownerId, hoursAgo, archived, isHidden, isLeftUnindexed, title, said } of seeded) {
    const at = new Date(now - hoursAgo * HOUR_MS).toISOString();
    // A turn that some worker holds keeps the job away.
    const [{ id }] = await world.hub.db.$client`
      with added as (
        insert into threads (code, project_id, owner_id, title, archived, participants, last_seq, open_turn, lease_until,
          last_person_at, created_at, active_at)
        values (${code}, ${project.id}, ${ownerId}, ${title.join(" ")}, ${archived}, ${isHidden ? "{}" : null}, 1,
          ${isLeftUnindexed ? 1 : null}, '2999-01-01', ${at}, ${at}, ${at})
        returning id)
      insert into entries (thread_id, seq, type, body, at)
      select id, 1, 'message', json_build_object('text', ${said.join(" ")}::text), ${at} from added returning thread_id as id`;
    await wordsJob.run(world.hub, id, new AbortController().signal);
  }

  const anySearch = fc.record({
    isMember: fc.boolean(),
    asked: words.filter((asked) => asked.length > 0),
    project: fc.constantFrom(undefined, projects[0], projects[1]),
    mine: fc.boolean(),
    archived: fc.constantFrom(undefined, true, false),
    limit: fc.constantFrom(3, 20, 1000),
  });
  const property = fc.asyncProperty(anySearch, async ({ isMember, asked, project, mine, archived, limit }) => {
    const expected = seeded
      .filter((thread) => !thread.isHidden && !(isMember && thread.project === projects[2]))
      .filter((thread) => asked.every((word) => [...thread.title, ...thread.said].includes(word)))
      .filter((thread) => !project || thread.project === project)
      .filter((thread) => archived === undefined || thread.archived === archived)
      .filter((thread) => !mine || thread.ownerId === (isMember ? member.id : FIRST_ADMIN_ID))
      .sort((left, right) => left.hoursAgo - right.hoursAgo || right.n - left.n);
    const input = { search: asked.join(" "), projectId: project?.id, mine, archived, limit };
    expect(await find(input, isMember ? member.token : world.token)).toEqual(expected.map(({ code }) => code));
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
