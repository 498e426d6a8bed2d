import { expect, test } from "vitest";
import { readLinearText } from "../../../handlers/linear/read-text.ts";
import { toPerson } from "../../../handlers/linear/standing.ts";
import { toActivity, toProgressActivities } from "../../../handlers/linear/to-activity.ts";

const bot = { id: "app", displayName: "capy1", handle: "capy" };
const profile = (name) => `https://linear.app/acme/profiles/${name}`;

test.each([
  ["@capy fix it", { isMention: true, text: "fix it" }],
  ["\ufeff@Capy1, fix it\r\nnow", { isMention: true, text: "fix it\nnow" }],
  [`${profile("capy1")} !queue fix it`, { isMention: true, text: "fix it", mode: "queue" }],
  [`[capy](${profile("capy1")}) ask ${profile("ana.b")}.`, { isMention: true, text: "ask @ana.b." }],
  ["could @capy look?", { isMention: true, text: "could @capy look?" }],
  [`${profile("capybara")} hello`, { isMention: false }],
  ["mail ana@capy.example", { isMention: false }],
  ["> @capy said so", { isMention: false }],
  ["run `@capy`", { isMention: false }],
  [`${profile("ana")} aside: is @capy any good?`, { isAside: true }],
  ["@capy !merge api#3", { merge: { repository: "api", number: 3 } }],
  ["> !merge", { merge: undefined }],
])("%j is read as %j", (markdown, expected) => {
  expect(readLinearText(markdown, bot)).toMatchObject(expected);
});

test.each([
  [{ active: true }, "member", true],
  [{ active: true, guest: true }, "guest", false],
  [{ active: true, app: true }, "bot", false],
  [{ active: false }, "outsider", false],
  [undefined, "outsider", false],
])("the user %j is a %s", (user, standing, isEmailVerified) => {
  expect(toPerson("u", user)).toMatchObject({ standing, isEmailVerified });
});

test.each([
  [{ type: "reply", links: [], isQuestion: false }, "response", "response"],
  [{ type: "reply", links: [], isQuestion: true }, "elicitation", "elicitation"],
  [{ type: "notice", outcome: "stopped" }, "response", "response"],
  [{ type: "notice", outcome: "failed" }, "error", "error"],
  [{ type: "notice", outcome: "paused" }, "elicitation", "elicitation"],
  [{ type: "notice", isQuestion: true }, "elicitation", "elicitation"],
  [{ type: "notice" }, "response", "thought"],
  [{ type: "hint" }, "response", "thought"],
  [{ type: "confirm_merge" }, "elicitation", "elicitation"],
])("%j is a %s, or during a turn a %s", (item, atRest, duringTurn) => {
  const types = [false, true].map((isRunning) => toActivity({ markdown: "Words", ...item }, isRunning).type);
  expect(types).toEqual([atRest, duringTurn]);
});

test("a batch of steps is one thought and one action, and a turn's last report is nothing", () => {
  const actions = [
    { tool: "read_file", summary: "a.ts" },
    { tool: "set_timer", summary: "later" },
    { tool: "bash", summary: "npm test" },
  ];
  expect(toProgressActivities({ state: "working", thought: "Hm.", actions })).toEqual([
    { type: "thought", body: "Hm." },
    {
      type: "action",
      action: "Running",
      parameter: "npm test",
      result: "Before that:\n\n    Reading a.ts\n    set timer later",
    },
  ]);
  expect([1, 2].map((turn) => toProgressActivities({ turn, state: "working", actions: [] }).length)).toEqual([0, 1]);
  expect(toProgressActivities({ state: "finished", thought: "Hm.", actions })).toEqual([]);
});
