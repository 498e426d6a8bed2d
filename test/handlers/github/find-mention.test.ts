import { expect, test } from "vitest";
import { findMention } from "../../../handlers/find-mention.ts";
import { hearRemark } from "../../../handlers/github/hear-remark.ts";

test.each([
  ["@capy fix it", "fix it"],
  ["\ufeff @CaPy, fix it\r\nplease", "fix it\nplease"],
  ["@capy[bot]: fix it", "fix it"],
  ["@capy\u00a0fix it", "fix it"],
  ["thanks @capy.", "thanks @capy."],
  ["(**@capy**) look", "(**@capy**) look"],
  ["_@capy_ look", "_@capy_ look"],
  ["> quoted\n\n@capy this", "> quoted\n\n@capy this"],
  ["🎉 `code` @capy", "🎉 `code` @capy"],
  ["@capy", ""],
])("%j is a mention", (markdown, text) => {
  expect(findMention(markdown, "capy")).toEqual({ isMentioned: true, text });
});

test.each([
  "mail ana@capy.example",
  "@capybara",
  "@capy-bot",
  "@capy_two",
  "@capy/team",
  "@capy.example",
  "> @capy said",
  "> said\n@capy lazily",
  "- > @capy in a list",
  "`@capy`",
  "```\n@capy\n```",
  "```\n@capy unclosed",
  "    @capy indented",
  "<!-- @capy -->",
  "<code>@capy</code>",
  "https://example.com/?by=a,@capy",
  "[@capy](https://example.com)",
  "\\@capy",
  `${"long ".repeat(5000)}\n> @capy`,
])("%j is none", (markdown) => {
  expect(findMention(markdown, "capy").isMentioned).toBe(false);
});

test.each([
  ["@capy review", ""],
  ["@capy please review this PR again.", ""],
  ["@capy review: the locking", "the locking"],
  ["@capy review this and fix what you find", undefined],
  ["review", undefined],
])("%j asks for a review of %j", (body, focus) => {
  expect(hearRemark({ body }, "capy").reviewFocus).toBe(focus);
});

test("a comment that was edited into `!merge` grants nothing", () => {
  const times = (updated) => ({ body: "@capy !merge", createdAt: new Date(0), updatedAt: new Date(updated) });
  expect(hearRemark(times(0), "capy").directives.merge).toBeDefined();
  expect(hearRemark(times(1000), "capy").directives.merge).toBeUndefined();
});
