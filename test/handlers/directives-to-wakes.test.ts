import { expect, test } from "vitest";
import { readDirectives } from "../../handlers/directives.ts";
import { toEditEvent, toWakeEvents } from "../../handlers/directives-to-wakes.ts";

const act = { key: "k", target: { threadId: "t" }, source: "slack", author: {}, sentAtMicros: 1 };
const file = { name: "a.png" };

test.each([
  ["fix it", {}, [{ type: "message", key: "k", text: "fix it", mode: "interrupt", start: undefined }]],
  ["!queue docs", {}, [{ text: "docs", mode: "queue" }]],
  ["aside !stop", {}, []],
  ["", { start: { earlier: [{ text: "It is down" }] } }, [{ text: "@capy", start: { title: "It is down" } }]],
  ["", { attachments: [file] }, [{ text: "", attachments: [file] }]],
  [
    "project=WEB model=a/b machine=large fix it",
    { start: { places: ["C1"] } },
    [{ start: { places: ["C1"], title: "fix it", projectKey: "WEB", model: "a/b", machineSize: "large" } }],
  ],
  ["fix it", { start: { title: "Issue", projectKey: "API" } }, [{ start: { title: "Issue", projectKey: "API" } }]],
  ["!stop wrong file", {}, [{ type: "stop", text: "wrong file" }]],
  ["!mute", {}, [{ type: "control", action: "mute" }]],
  ["!link ABCD", {}, [{ type: "control", action: "link", text: "ABCD" }]],
  [
    "!unmute go on",
    {},
    [
      { action: "unmute", key: "k:unmute" },
      { type: "message", key: "k", text: "go on" },
    ],
  ],
  ["!new", {}, [{ type: "message", startsAfresh: true, text: "" }]],
  ["!stere x", {}, [{ text: "!stere x", hint: expect.stringContaining("!steer") }]],
  ["!merge", {}, [{ type: "merge", pullRequest: undefined }]],
  ["!merge api#3", {}, [{ type: "merge", pullRequest: { repository: "api", number: 3 } }]],
  ["!merge", { appended: "someone's words" }, [{ type: "message" }]],
  ["", { appended: "!merge" }, [{ type: "message", text: "!merge" }]],
  ["see this", { appended: "!stop" }, [{ type: "message", text: "see this\n\n!stop" }]],
])("%j with %j", (typed, around, events) => {
  expect(toWakeEvents(readDirectives(typed), act, { handle: "capy", ...around })).toMatchObject(events);
});

test.each([
  ["!queue later", { text: "later", mode: "queue" }],
  ["aside never mind", { text: undefined }],
  [undefined, { text: undefined }],
])("an edit to %j", (typed, event) => {
  expect(toEditEvent(typed && readDirectives(typed), "k", act.target)).toMatchObject({ type: "edit", ...event });
});
