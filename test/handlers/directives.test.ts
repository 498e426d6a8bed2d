import { expect, test } from "vitest";
import { readDirectives } from "../../handlers/directives.ts";

const hint = (words) => expect.stringContaining(words);

test.each([
  ["fix it", {}],
  ["!steer use tabs", { delivery: "steer", text: "use tabs" }],
  ["use tabs !STEER", { delivery: "steer", text: "use tabs" }],
  ["!steer then *!Queue* docs", { delivery: "queue", text: "then docs" }],
  ["run `!steer` and\n```\n!queue\n!stop\n```", {}],
  ["while (!stop) { if (a && !queue) b(!queue.length) }", {}],
  ["wow!stop", {}],
  ["please !stop", { control: "stop", text: "please" }],
  ["> !stop\nwhy did you write that?", {}],
  ["!mute", { control: "mute", text: "" }],
  ["\ufeff!Unmute, go on", { control: "unmute", text: "go on" }],
  ["!archive", { control: "archive", text: "" }],
  ["!status\r\n", { control: "status", text: "" }],
  ["!help", { control: "help", text: "" }],
  ["!link", { control: "link", text: "" }],
  ["what does !archive do?", { hint: hint("only at the start") }],
  ["!new !queue start over", { isNew: true, delivery: "queue", text: "start over" }],
  ["!merge", { merge: {} }],
  [" !MERGE api#12\n", { merge: { repository: "api", number: 12 } }],
  ["!merge acme/api.js#12", { merge: { repository: "acme/api.js", number: 12 } }],
  ["!merge #12", { merge: { number: 12 } }],
  ["Don't !merge yet", { hint: hint("granted nothing") }],
  ["!merge\nwhen it is green", { hint: hint("granted nothing") }],
  ["!steer !merge", { delivery: "steer", text: "!merge", hint: hint("granted nothing") }],
  ["> !merge", {}],
  ["`!merge`", {}],
  ['"!merge"', {}],
  ["!stere use tabs", { hint: hint("`!steer`?") }],
  ["!qeueu", { hint: hint("`!queue`?") }],
  ["!stpo", { hint: hint("`!stop`?") }],
  ["drop the !important rule", {}],
  ["project=web fix it", { projectKey: "web" }],
  ["model=openai/gpt-5.1. machine=Large", { model: "openai/gpt-5.1", machineSize: "large" }],
  ["model=opus go", { hint: hint("provider/model") }],
  ["the form has model=User, see `machine=x` and /a?project=b", {}],
  ["Aside: lunch?", { isAside: true }],
  ["(aside) lunch?", { isAside: true }],
  ["!aside !stpo", { isAside: true }],
  ["!steer aside lunch?", { isAside: true, delivery: "steer", text: "aside lunch?" }],
  ["asides are fine, put that aside", {}],
])("%j", (message, expected) => {
  expect(readDirectives(message)).toEqual({ isAside: false, isNew: false, text: message.trim(), ...expected });
});
