import { randomUUID } from "node:crypto";
import { runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { runScript } from "../../core/machines/shell.ts";
import { threads } from "../../core/threads/tables.ts";
import { wake } from "../../core/wakes/wake.ts";

export const tell = (world, thread, text, delivery = undefined) =>
  world.call("threads.continue", { threadId: thread.code, text, delivery });

export const tellNews = (world, thread, text, key = randomUUID()) =>
  wake(world.hub, { type: "news", key, target: { threadId: thread.id }, source: "timer", text });

/** The texts of the messages that each turn read. */
export async function messagesByTurn(world, thread) {
  const turns = [];
  for (const event of await world.events(thread)) {
    if (event.type === "turn_started") turns.push([]);
    if (event.type === "message") turns.at(-1).push(event.text);
  }
  return turns;
}

export const outcomes = async (world, thread) =>
  (await world.events(thread, "turn_ended")).map(({ outcome }) => outcome);

export const untilTurnsEnd = (world, thread, count) =>
  waitFor(`${count} turns to end`, async () => (await outcomes(world, thread)).length >= count);

export async function machineIdOf(world, thread) {
  return (await world.hub.db.select().from(threads)).find(({ code }) => code === thread.code).machineId;
}

/** What a script prints in a machine, past the agent. Nothing if the machine is not running. */
export const peek = (driver, id, script) =>
  runScript(() => driver.openShell(id), script).then(
    ({ output }) => output.toString().trim(),
    () => undefined,
  );

/**
 * One thread whose agent does whatever the test says next, so that many tests can share a machine. Each function gives
 * the tool results of its own turn.
 */
export async function puppet(world, project) {
  let steps = [];
  const thread = await world.dispatch(project, async (request) => {
    const step = steps.shift() ?? "Done.";
    return typeof step === "function" ? step(request) : step;
  });
  await world.settled(thread);
  async function does(...script) {
    const before = (await world.results(thread)).length;
    steps = script;
    await tell(world, thread, "Go on.");
    await world.settled(thread);
    return (await world.results(thread)).slice(before);
  }
  return { ...thread, does, sh: async (command) => (await does(runBash(command)))[0] };
}

/** What is wrong with the order of a transcript whose last turn has ended. */
export function transcriptFaults(events) {
  const faults = [];
  let isOpen = false;
  let calls = [];
  for (const [index, event] of events.entries()) {
    const check = (holds, fault) => holds || faults.push(`${event.seq} ${event.type}: ${fault}`);
    check(event.seq === index + 1, "a gap before it");
    if (event.type === "tool_result") check(calls.shift() === event.toolCallId, "not for the next call");
    else if (["turn_started", "message", "assistant", "compaction", "turn_ended"].includes(event.type)) {
      check(calls.length === 0, "a call before it has no result");
      check(isOpen !== (event.type === "turn_started"), isOpen ? "inside another turn" : "outside any turn");
      isOpen = event.type !== "turn_ended";
      calls = (event.message?.content ?? []).filter(({ type }) => type === "toolCall").map(({ id }) => id);
    }
  }
  return isOpen ? [...faults, "the last turn is open"] : faults;
}
