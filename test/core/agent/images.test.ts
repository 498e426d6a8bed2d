import { beforeAll, expect, test } from "vitest";
import { pngHeader } from "../../support/png.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();
let project = null;
beforeAll(async () => {
  project = await world.call("projects.create", { key: "I" });
});

const refuseNext = (status, type, message) =>
  world.model.faults.inject({
    call: /messages/,
    answer: { status, body: { type: "error", error: { type, message } } },
  });
const imagesIn = ({ body }) => JSON.stringify(body).match(/"type":"image"/g)?.length ?? 0;
const upload = async (png) =>
  (await world.call("attachments.upload", { name: "shot.png", base64: png.toString("base64") })).id;

test("an image that no provider takes is not sent, and the agent is told why", async () => {
  const thread = await world.run(project, [], { attachmentIds: [await upload(pngHeader(1440, 8570))] });
  const [request] = world.model.requestsWith(thread.cue);
  expect(request.text).toMatch(/is not shown.*1440 by 8570/);
  expect(imagesIn(request)).toBe(0);
});

test("images that the provider refuses are left out from then on, and all else is kept", async () => {
  const id = await upload(pngHeader(2560, 1440));
  const thread = await world.run(project, [], { attachmentIds: Array(20).fill(id) });
  const showOneMore = async () => {
    await world.call("threads.continue", { threadId: thread.code, text: "And this.", attachmentIds: [id] });
    await world.settled(thread);
  };
  await showOneMore();
  await showOneMore();
  expect(world.model.refusals.splice(0)).toEqual([expect.stringContaining("2000 pixels")]);
  const requests = world.model.requestsWith(thread.cue);
  expect(requests.map(imagesIn)).toEqual([20, 0, 1]);
  expect(requests[1].latest).toMatch(/And this.*left out.*2000 pixels/s);
  expect(await world.events(thread, "warning")).toMatchObject([{ text: expect.stringContaining("2000 pixels") }]);
  expect(await world.events(thread, "compaction")).toEqual([]);
});

test("images are what goes when a request has too many bytes", async () => {
  const attachmentIds = [await upload(pngHeader(1, 1))];
  refuseNext(413, "request_too_large", "Request exceeds the maximum size");
  const thread = await world.run(project, [], { attachmentIds });
  expect(world.model.requestsWith(thread.cue).map(imagesIn)).toEqual([0]);
  expect(await world.events(thread, "compaction")).toEqual([]);
});

test("a refusal that speaks of images, where there are none, fails the turn", async () => {
  refuseNext(400, "invalid_request_error", "Could not process image");
  expect(await world.run(project, [])).toMatchObject({ status: "failed" });
});
