import { expect, test, vi } from "vitest";
import { runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { MENTION } from "../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { gate, useWorld } from "../support/world.ts";

const world = useWorld();

test("a thread and its conversation are told why its machine waits, while it does", async () => {
  const [{ key, channel }, room, { machines }] = [await world.project({ repositories: [] }), gate(), world.hub];
  const { start } = machines;
  using _start = vi.spyOn(machines, "start").mockImplementationOnce(async (spec) => {
    spec.onWait("No node has room.");
    await room.step();
    await start(spec);
  });
  const mention = await world.slack.say({ channel, text: `${MENTION} ${world.cue([runBash("true")])}` });
  await waitFor("the notice", () => world.slack.replies(mention).includes("No node has room."));
  expect(await world.events({ code: `${key}-1` }, "warning")).toMatchObject([{ text: "No node has room." }]);
  room.open();
  await waitFor("the answer", () => world.slack.replies(mention).includes("Done."));
});
