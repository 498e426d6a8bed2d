import { expect, test } from "vitest";
import { renderMarkdown } from "../../../apps/slack/render-message.ts";

test.each([
  "<!channel>",
  "<!HERE|here>",
  "<!subteam^S1>",
  "<@U0MEMBER>",
  "`<@U0MEMBER>`",
  "&lt;!everyone&gt;",
  "<\\!channel>",
  "hey @channel",
])("%s is shown, and pings nobody", (markdown) => {
  const [{ text, blocks }] = renderMarkdown(markdown);
  expect(blocks[0].text).toMatch(/\u200b/);
  expect(blocks[0].text.replaceAll("\u200b", "")).toBe(markdown);
  expect(text).not.toContain("<");
});

test.each(["```sql\nselect a <@ b -- @here\n```", "<!DOCTYPE html> ops@here.test", "| a |\n| - |\n| **b** |"])(
  "%j is left as it is",
  (markdown) => {
    expect(renderMarkdown(markdown)[0].blocks).toEqual([{ type: "markdown", text: markdown }]);
  },
);

test("the hub can ping one person on purpose", () => {
  expect(renderMarkdown("Paused.", "U1")).toMatchObject([
    { text: "<@U1> Paused.", blocks: [{ text: "<@U1> Paused." }] },
  ]);
});
