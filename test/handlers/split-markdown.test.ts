import * as fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { splitMarkdown } from "../../handlers/split-markdown.ts";

const word = fc.constantFrom(
  "a",
  "word",
  "😀",
  "👩‍👩‍👧",
  "日本語",
  "x```y",
  "```",
  "~~~",
  "w".repeat(450),
  "😀".repeat(200),
);
const line = fc.array(word, { maxLength: 12 }).map((words) => ["so", ...words].join(" "));
const fence = fc
  .tuple(
    fc.constantFrom("```", "````", "~~~"),
    fc.constantFrom("", "ts"),
    fc.array(fc.oneof(line, fc.constantFrom("", "``", "    ```", "| a |\n| - |")), { maxLength: 12 }),
  )
  .map(([marks, language, lines]) => [marks + language, ...lines, marks].join("\n"));
const reply = fc
  .tuple(fc.array(fc.oneof(line, fence), { maxLength: 8 }), fc.constantFrom("\n", "\r\n"))
  .map(([blocks, ending]) => blocks.join("\n\n").replaceAll("\n", ending));

/** Every visible character, with whether an independent parser shows it as code, and in which language. */
function shown(markdown) {
  return fromMarkdown(markdown).children.flatMap(({ type, lang, value, position }) => {
    const text = type === "code" ? value : markdown.slice(position.start.offset, position.end.offset);
    return [...text.replace(/\s/g, "")].map((character) => `${type}:${lang}:${character}`);
  });
}

test("splitting loses nothing, adds nothing and keeps code as code", async () => {
  const property = fc.property(reply, fc.integer({ min: 300, max: 2000 }), (markdown, limit) => {
    const parts = splitMarkdown(markdown, limit);
    expect(parts.filter((part) => part.length > limit || !part.isWellFormed())).toEqual([]);
    expect(parts.flatMap(shown).join()).toBe(shown(markdown).join());
  });
  await fc.assert(property, { seed: 4, numRuns: 200 });
});

test("any text at all keeps its characters in order, within the limit", async () => {
  const scrap = fc.constantFrom("```", "~~~", "\n", "\n", " ", "|", "|-|\n", "a", "😀", "b".repeat(90), "`".repeat(90));
  const property = fc.property(fc.array(scrap, { maxLength: 120, size: "max" }), (scraps) => {
    const parts = splitMarkdown(scraps.join(""), 300);
    expect(parts.filter((part) => part.length > 300)).toEqual([]);
    const missing = [...scraps.join("").replace(/\s/g, "")].reverse();
    for (const character of parts.join("")) if (character === missing.at(-1)) missing.pop();
    expect(missing).toEqual([]);
  });
  await fc.assert(property, { seed: 4, numRuns: 500 });
});

test("a line that fits is never cut, and a short reply is untouched", () => {
  const lines = Array.from({ length: 200 }, (_, index) => `line ${index} of the reply`);
  const parts = splitMarkdown(lines.join("\n"), 300);
  expect(parts.flatMap((part) => part.trimEnd().split("\n"))).toEqual(lines);
  expect(splitMarkdown("a\n```js\nb\n```\n", 300)).toEqual(["a\n```js\nb\n```\n"]);
});

test("each part of a table has its header, and each row appears once", () => {
  const header = "| Test | Result |\n| --- | :-: |\n";
  const rows = Array.from({ length: 60 }, (_, index) => `| test ${index} | passed |\n`).join("");
  const parts = splitMarkdown(header + rows, 300);
  expect(parts.length).toBeGreaterThan(3);
  expect(parts.filter((part) => !part.startsWith(header))).toEqual([]);
  expect(parts.map((part) => part.slice(header.length)).join("")).toBe(rows);
});
